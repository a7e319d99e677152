import type { Pod } from '../../../model/snapshot/backend.ts';
import { isLive } from '../../../model/snapshot/live-pod.ts';
import { need } from '../../../model/snapshot/source.ts';
import { callPathOf, targetPortOn, type CallPath } from '../../analysis/call-path.ts';
import { readyPodsOf } from '../../analysis/ready-pods.ts';
import type { Fault, TargetRule } from '../../target-rule.ts';

const KUBELET_PORT = 10250;

export const kubeletPort: TargetRule = {
  id: 'kubelet-port',
  title: "The webhook is on the kubelet's port",
  description:
    'On Fargate and on the host network a pod shares its address with the kubelet, which answers on 10250 with its own ' +
    'certificate. On an ordinary node that port is fine.',

  check(target, { snapshot }) {
    const callPath = callPathOf(target, snapshot);
    return callPath?.port && reachesKubelet(callPath, need(callPath.backend.pods));
  },
};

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
