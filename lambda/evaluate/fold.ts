import { groupBy } from '../lists.ts';
import { isAtLeast } from '../model/finding.ts';
import type { Draft } from './analysis/build-finding.ts';
import { merged } from './judge.ts';

/**
 * Says once what is true of a whole install, on the first of its resources by name.
 * Findings that can alert stay apart, since each has an id that subscribers follow.
 */
export function foldedByInstall(drafts: Draft[]): Draft[] {
  const folds = ({ problem }: Draft): boolean =>
    problem.sharedBy !== undefined && !isAtLeast(problem.severity, 'medium');
  const nameOf = ({ resource }: Draft): string => `${resource.kind}/${resource.name}`;
  const groups = groupBy(
    drafts.filter(folds).sort((a, b) => nameOf(a).localeCompare(nameOf(b), 'en')),
    ({ rule, problem }) => [rule.id, problem.severity, problem.sharedBy].join(' '),
  );
  return [
    ...drafts.filter((draft) => !folds(draft)),
    ...groups.map((same): Draft => {
      const [first, ...others] = same;
      if (others.length === 0) return first;
      const problem = merged(same);
      const alsoOn = others.map((other) => ({ field: 'also on', value: nameOf(other) }));
      return { ...first, problem: { ...problem, evidence: [...problem.evidence, ...alsoOn] } };
    }),
  ];
}
