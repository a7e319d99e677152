import { need } from '../../../model/snapshot/source.ts';
import { callPathOf } from '../../analysis/call-path.ts';
import { reachesKubelet } from '../../analysis/kubelet.ts';
import type { TargetRule } from '../../analysis/target-rule.ts';

export const kubeletPort: TargetRule = {
  id: 'kubelet-port',
  kind: 'outage',
  answers: ['unnamed-tls-error'],
  title: "The webhook is on the kubelet's port",
  description:
    'On Fargate and on the host network a pod shares its address with the kubelet, which answers on 10250 with its own ' +
    'certificate. On an ordinary node that port is fine.',

  check(target, { snapshot }) {
    const callPath = callPathOf(target, snapshot);
    return callPath?.port && reachesKubelet(callPath, need(callPath.backend.pods));
  },
};
