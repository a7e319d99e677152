import { need } from '../../snapshot/source.ts';
import { notTested, type Context, type NotTested } from '../rule.ts';
import { calleeOf } from './ca-bundle.ts';
import { diagnose } from './diagnose.ts';
import type { Fault } from './target-rule.ts';
import type { Target } from './target.ts';
import type { Testimony } from './testimony.ts';

/** The verdict that follows from the API server's testimony alone. `whySilent` says why there may be none. */
export function observedFault(
  target: Target,
  testimony: Testimony,
  { snapshot }: Context,
  whySilent: string,
): Fault | NotTested | undefined {
  const { state, basis, evidence } = testimony;
  const callee = calleeOf(target);
  // Without both sources, only a probe or a proven outage is a verdict.
  if (basis !== 'probe' && state !== 'failing') {
    need(snapshot.counters);
    need(snapshot.events);
  }
  switch (state) {
    case 'failing':
      return { summary: `Calls to ${callee} fail.`, evidence, ...diagnose(target, testimony, snapshot) };
    case 'mixed':
      return {
        severity: 'low',
        summary: `Some calls to ${callee} have failed.`,
        cause: `The API server has counted failed calls to ${callee}, but they were not seen to grow and outnumber the answered ones.`,
        impact: 'Nothing is known to fail now. A rollout or a stray timeout leaves the same trace.',
        evidence,
        fix: {
          advice: 'Test it with the command below.',
          lasting: 'Run two or more replicas, with a PodDisruptionBudget.',
        },
      };
    case 'not-exercised':
      return {
        severity: 'low',
        summary: `Calls to ${callee} were failing, and it is not exercised since it changed.`,
        cause: `The target, CA or pods of ${callee} have changed since its calls last failed, and nothing has called it since.`,
        impact: 'It may be mended. Only the next call will tell.',
        evidence,
        fix: {
          advice: 'Test it with the command below.',
          lasting: 'Test a webhook after each change to it.',
        },
      };
    case 'silent':
      return notTested(whySilent);
    case 'working':
      return undefined;
  }
}
