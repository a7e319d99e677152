import type { Snapshot } from '../../../model/snapshot/snapshot.ts';
import { need, UnreadSource } from '../../../model/snapshot/source.ts';
import { endpointsOf, callPathOf, type CallPath } from '../../analysis/call-path.ts';
import { exemptItself, gatedOwnWrite } from '../../analysis/deadlock.ts';
import { meetsConditions } from '../../analysis/match-conditions.ts';
import { readyPodsOf } from '../../analysis/ready-pods.ts';
import type { Edit } from '../../analysis/remedy.ts';
import type { TargetRule } from '../../analysis/target-rule.ts';
import type { Target } from '../../analysis/target.ts';
import { whyNotReady } from '../../analysis/why-not-ready.ts';

export const noEndpoints: TargetRule = {
  id: 'no-endpoints',
  kind: 'outage',
  answers: ['no-endpoints'],
  title: 'Nothing is ready behind the port',
  description:
    'The Service has no ready endpoint for the port that is called; one is enough to pass. The finding says why: ' +
    'scaled to zero, a crash loop, an image that cannot be pulled, no node to run on, pods that cannot be created, ' +
    'a failing readiness probe, a selector that matches nothing, or a named target port that the pods lack.',

  check(target, { snapshot }) {
    const callPath = callPathOf(target, snapshot);
    // A missing port and an ExternalName Service have rules of their own.
    if (!callPath?.port || callPath.service.spec.type === 'ExternalName') return undefined;
    const endpoints = endpointsOf(callPath);
    const isListed = endpoints.some(({ ready }) => ready);
    if (isListed && !listsOnlyDeadPods(callPath)) return undefined;

    const { cause, evidence, fix } = whyNotReady(callPath);
    const count = endpoints.length === 0 ? 'no endpoints' : `0 of ${endpoints.length} ready`;
    const wayOut = wayOutOfDeadlock(target, callPath, snapshot);
    return {
      summary: `Service ${callPath.name} has no ready endpoint for port ${callPath.port.port}.`,
      cause:
        wayOut === undefined ? cause : `${cause} The webhook gates its own pods, so no new one can start.`,
      evidence: [
        {
          field: `EndpointSlices of ${callPath.name}`,
          value: isListed ? 'listed by publishNotReadyAddresses, but no container runs' : count,
        },
        ...evidence,
      ],
      fix: {
        lasting: 'Run two or more replicas on separate nodes, with a PodDisruptionBudget.',
        ...fix,
        commands: [wayOut ?? [], fix.commands ?? []].flat(),
      },
    };
  },
};

/** Such a Service calls every pod ready. One that is not may still serve, but not with nothing running. */
function listsOnlyDeadPods(callPath: CallPath): boolean {
  if (
    callPath.service.spec.publishNotReadyAddresses !== true ||
    Object.keys(callPath.service.spec.selector).length === 0
  )
    return false;
  const pods = readyPodsOf(callPath, need(callPath.backend.pods));
  return (
    pods.length > 0 &&
    pods.every(
      ({ status: { containerStatuses } }) =>
        containerStatuses.length > 0 && !containerStatuses.some(({ state }) => state.running),
    )
  );
}

/** Until this has run, scaling up or rolling out a cure is refused by the webhook itself. */
function wayOutOfDeadlock(target: Target, callPath: CallPath, snapshot: Snapshot): Edit | undefined {
  if (target.type === 'conversion') return undefined;
  try {
    const gated = gatedOwnWrite(target.webhook, callPath, snapshot);
    return gated && meetsConditions(target.webhook, gated)
      ? exemptItself(target, callPath, snapshot)
      : undefined;
  } catch (error) {
    // The outage stands without this detail, and gates-itself records the gap.
    if (error instanceof UnreadSource) return undefined;
    throw error;
  }
}
