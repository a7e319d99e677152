import { pod, service } from '../build-snapshot.ts';
import { ruleTable } from '../rule-table.ts';
import { CONDITIONAL, excluding, LEASES, NAME, notIn, on, PODS, webhook } from './danger-scopes.ts';

const elsewhere = { namespaceSelector: notIn(NAME, 'billing') };
const systemPods = webhook(PODS, elsewhere);
const freesPods = {
  cause: 'does not exclude kube-system pods.',
  commands: excluding(['billing'], ['kube-system']),
};
const freesLeases = {
  cause: 'leader election leases and node leases',
  commands: excluding(['kube-system', 'kube-node-lease']),
};

export default ruleTable('webhook-gates-system', {
  bad: [
    { name: 'kube-system pods', given: systemPods, severity: 'medium', ...freesPods },
    { name: 'leases', given: webhook(LEASES), severity: 'medium', ...freesLeases },
    {
      name: 'new nodes',
      given: webhook(on(['nodes'])),
      severity: 'medium',
      cause: 'new nodes',
      advice: 'Take nodes out',
    },
    {
      name: 'node updates',
      given: webhook(on(['nodes'], { operation: 'UPDATE' })),
      severity: 'low',
      cause: 'node updates',
    },
    {
      name: 'leases, with matchConditions',
      given: webhook(LEASES, CONDITIONAL),
      severity: 'low',
      ...freesLeases,
    },
    {
      name: 'kube-system pods, from pods that need no CNI',
      given: { ...systemPods, pods: [{ ...pod(), spec: { ...pod().spec, hostNetwork: true } }] },
      severity: 'low',
      ...freesPods,
    },
    {
      name: 'kube-system pods other than the CNI',
      given: webhook(PODS, elsewhere, { objectSelector: notIn('k8s-app', 'aws-node') }),
      severity: 'low',
      ...freesPods,
    },
    {
      name: 'leases, from a URL',
      given: { ...webhook(LEASES), clientConfig: { service: undefined, url: 'https://policy.example' } },
      severity: 'low',
      ...freesLeases,
    },
    {
      name: 'leases, from a Service that leads outside',
      given: { ...webhook(LEASES), service: service({}, { selector: null }), pods: [], workloads: [] },
      severity: 'low',
      ...freesLeases,
    },
  ],
  quiet: [
    {
      name: 'system namespaces excluded',
      given: webhook(LEASES, { namespaceSelector: notIn(NAME, 'kube-system', 'kube-node-lease') }),
    },
    {
      name: 'a version of leases that is no longer served',
      given: webhook(
        on(['leases'], { group: 'coordination.k8s.io', operation: 'UPDATE', version: 'v1beta1' }),
      ),
    },
    { name: 'node deletion', given: webhook(on(['nodes'], { operation: 'DELETE' })) },
  ],
});
