import { deployment, pod, service, slice, unread } from '../build-snapshot.ts';
import { targetRuleTable } from '../rule-table.ts';

const noPods = { slices: [], pods: [] };
const selectorless = { service: service({}, { selector: null }), pods: [], workloads: [] };
const down = (status: object) => ({ slices: [slice([false])], pods: [pod(status)] });
const waiting = (reason: string) =>
  down({ containerStatuses: [{ name: 'controller', state: { waiting: { reason } } }] });
const running = { containerStatuses: [{ name: 'controller', state: { running: {} } }] };
const published = {
  service: service({}, { publishNotReadyAddresses: true }),
  slices: [{ ...slice([]), endpoints: [{ targetRef: { name: 'billing-abc-1' } }] }],
};

export default targetRuleTable('no-endpoints', {
  bad: [
    {
      name: 'a Deployment scaled to zero',
      given: { ...noPods, workloads: [deployment(0)] },
      severity: 'critical',
      cause: 'Deployment billing/billing is scaled to zero',
      commands: ['kubectl scale deployment/billing -n billing --replicas=1'],
    },
    {
      name: 'pods that cannot be created',
      given: {
        ...noPods,
        workloads: [deployment(1, { conditions: [{ type: 'ReplicaFailure', status: 'True' }] })],
      },
      severity: 'critical',
      cause: 'cannot create its pods',
    },
    {
      name: 'a selector that matches nothing',
      given: { ...noPods, workloads: [] },
      severity: 'critical',
      cause: 'matches no pod and no workload',
    },
    {
      name: 'a crash loop',
      given: waiting('CrashLoopBackOff'),
      severity: 'critical',
      cause: 'crash loop',
      advice: 'kubectl logs -n billing billing-abc-1 -c controller --previous',
    },
    {
      name: 'a crash loop between two back-offs',
      given: down({
        containerStatuses: [
          { name: 'controller', restartCount: 5, lastState: { terminated: { exitCode: 1 } } },
        ],
      }),
      severity: 'critical',
      cause: 'crash loop',
    },
    {
      name: 'an image that cannot be pulled',
      given: waiting('ImagePullBackOff'),
      severity: 'critical',
      cause: 'cannot pull image billing:1',
    },
    {
      name: 'a container that cannot start',
      given: waiting('CreateContainerConfigError'),
      severity: 'critical',
      cause: 'cannot start container controller',
    },
    {
      name: 'a container that is never created',
      given: waiting('ContainerCreating'),
      severity: 'critical',
      cause: 'to be created',
    },
    {
      name: 'a failing readiness probe',
      given: down({ ...running, conditions: [{ type: 'ContainersReady', status: 'False' }] }),
      severity: 'critical',
      cause: 'readiness probe',
    },
    {
      name: 'a crash loop behind publishNotReadyAddresses',
      given: { ...waiting('CrashLoopBackOff'), ...published },
      severity: 'critical',
      cause: 'crash loop',
    },
    {
      name: 'an evicted pod beside a Deployment scaled to zero',
      given: { slices: [], pods: [pod({ phase: 'Failed' })], workloads: [deployment(0)] },
      severity: 'critical',
      cause: 'scaled to zero',
      commands: ['kubectl scale deployment/billing -n billing --replicas=1'],
    },
    {
      name: 'refused pods beside a retired Deployment',
      given: {
        ...noPods,
        workloads: [
          deployment(0),
          deployment(2, { conditions: [{ type: 'ReplicaFailure', status: 'True' }] }),
        ],
      },
      severity: 'critical',
      cause: 'cannot create its pods',
    },
    {
      name: 'an unschedulable pod',
      given: down({ conditions: [{ type: 'PodScheduled', status: 'False' }] }),
      severity: 'critical',
      cause: 'unschedulable',
    },
    {
      name: 'a pod that is ready only for another port',
      given: {
        slices: [slice([true], 'metrics')],
        service: service({}, { ports: [{ name: 'https', port: 443, targetPort: 'webhook' }] }),
      },
      severity: 'critical',
      cause: 'a port named webhook',
    },
    {
      name: 'a selectorless Service with no endpoints',
      given: { ...selectorless, slices: [] },
      severity: 'critical',
      cause: 'has no selector',
    },
    {
      name: 'the symptom alone when pods cannot be read',
      given: { slices: [], backend: { pods: unread('list pods') } },
      severity: 'critical',
      cause: 'No pod behind Service billing/hook is ready',
    },
  ],
  good: [
    {
      name: 'endpoints that could not be read',
      given: { backend: { endpointSlices: unread('list endpointslices') } },
    },
  ],
  quiet: [
    { name: 'a running pod behind publishNotReadyAddresses', given: { ...published, pods: [pod(running)] } },
    { name: 'one of several pods down', given: { slices: [slice([false, true])] } },
    { name: 'a ready pod in a second slice', given: { slices: [slice([]), slice([true])] } },
    { name: 'an endpoint that states no readiness', given: { slices: [slice([undefined])] } },
    { name: 'a selectorless Service with an endpoint', given: selectorless },
  ],
});
