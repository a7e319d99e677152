import type { Pod } from '../../model/snapshot/backend.ts';
import { isLive } from '../../model/snapshot/live-pod.ts';
import { targetPortOn, type CallPath } from './call-path.ts';
import { readyPodsOf } from './ready-pods.ts';
import type { Fault } from './target-rule.ts';

const KUBELET_PORT = 10250;

export function reachesKubelet(callPath: CallPath, pods: Pod[]): Fault | undefined {
  const live = pods.filter(isLive);
  // During a rollout onto ordinary nodes, only the ready pods are called.
  const ready = callPath.backend.endpointSlices.status === 'read' ? readyPodsOf(callPath, live) : [];
  const pod = (ready.length > 0 ? ready : live).find(
    (candidate) =>
      targetPortOn(candidate.spec, callPath) === KUBELET_PORT &&
      (candidate.spec.hostNetwork === true || isOnFargate(candidate)),
  );
  if (!pod) return undefined;
  const where = isOnFargate(pod) ? 'on Fargate' : 'on the host network';
  const node = pod.spec.nodeName === undefined ? '' : `, node ${pod.spec.nodeName}`;
  return {
    summary: `Calls to Service ${callPath.name} reach the kubelet.`,
    cause: `The pods behind Service ${callPath.name} run ${where}, where port ${KUBELET_PORT} belongs to the kubelet.`,
    evidence: [
      {
        field: `Pod ${pod.metadata.name}`,
        value: `${where}${node}, target port ${KUBELET_PORT}`,
      },
    ],
    fix: {
      advice:
        "Move the server to another port in the chart's values, such as 10260, and let the cluster security group reach it.",
    },
  };
}

export function isOnFargate({ metadata, spec }: Pod): boolean {
  return (
    spec.schedulerName === 'fargate-scheduler' ||
    spec.nodeName?.startsWith('fargate-') === true ||
    Object.hasOwn(metadata.labels, 'eks.amazonaws.com/fargate-profile')
  );
}
