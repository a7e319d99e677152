import { unique } from '../../lists.ts';
import type { Source } from '../../model/snapshot/source.ts';
import { inWords } from '../../text.ts';
import type { Checkup } from './checkup.ts';

/** What to grant so that the optional sources can be read. */
export function hintsFor(sources: readonly (Source<unknown> | undefined)[]): Pick<Checkup, 'hints'> {
  // Without the namespace, so that clusters that lack the same grant get the same hint.
  const forbidden = unique(
    sources.flatMap((source) => (source?.status === 'forbidden' ? source.request.replace(/ in .*/, '') : [])),
  );
  if (forbidden.length === 0) return {};
  return {
    hints: [
      `The auditor names more causes if it may ${inWords(forbidden)}. Apply the output of \`eks-webhook-auditor rbac\` again.`,
    ],
  };
}
