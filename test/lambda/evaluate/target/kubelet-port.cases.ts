import { pod, service, slice } from '../build-snapshot.ts';
import { targetRuleTable } from '../rule-table.ts';

const FARGATE = { nodeName: 'fargate-ip-10-0-0-9.ec2.internal' };
const to = (targetPort: number | string) =>
  service({}, { ports: [{ name: 'https', port: 443, targetPort }] });
const podWith = (spec: object, status = {}, name = 'billing-abc-1') => ({
  metadata: { ...pod().metadata, name },
  spec: { containers: [{ name: 'controller', ports: [{ name: 'https', containerPort: 10250 }] }], ...spec },
  status,
});
const on = (spec: object, targetPort: number | string = 10250) => ({
  service: to(targetPort),
  pods: [podWith(spec)],
});

export default targetRuleTable('kubelet-port', {
  bad: [
    { name: 'Fargate', given: on(FARGATE), severity: 'critical', cause: 'on Fargate', advice: '10260' },
    {
      name: 'the host network',
      given: on({ hostNetwork: true }),
      severity: 'critical',
      cause: 'host network',
    },
    { name: 'a named port', given: on(FARGATE, 'https'), severity: 'critical', cause: 'on Fargate' },
    {
      name: 'a pod that crashes because the port is taken',
      given: { ...on({ hostNetwork: true }), slices: [slice([false])] },
      severity: 'critical',
      cause: 'host network',
    },
  ],
  quiet: [
    { name: 'an ordinary node', given: on({ nodeName: 'ip-10-0-0-2.ec2.internal' }) },
    { name: 'another port on Fargate', given: on(FARGATE, 10260) },
    {
      name: 'a finished hook pod on Fargate',
      given: { service: to(10250), pods: [podWith({}), podWith(FARGATE, { phase: 'Succeeded' }, 'hook')] },
    },
    {
      name: 'a pod on Fargate that is not called',
      given: {
        service: to(10250),
        pods: [podWith({}), podWith(FARGATE, {}, 'old')],
        slices: [{ ...slice([]), endpoints: [{ targetRef: { name: 'billing-abc-1' } }] }],
      },
    },
  ],
});
