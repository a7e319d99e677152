import { service } from '../build-snapshot.ts';
import { targetRuleTable } from '../rule-table.ts';

export default targetRuleTable('service-type', {
  bad: [
    {
      name: 'an ExternalName Service',
      given: {
        service: service({}, { type: 'ExternalName', externalName: 'hook.example.com', ports: [] }),
        slices: [],
      },
      severity: 'critical',
      cause: 'DNS alias for hook.example.com',
    },
  ],
  quiet: [
    { name: 'a headless Service', given: { service: service({}, { clusterIP: 'None' }) } },
    { name: 'a NodePort Service', given: { service: service({}, { type: 'NodePort' }) } },
    { name: 'a LoadBalancer Service', given: { service: service({}, { type: 'LoadBalancer' }) } },
  ],
});
