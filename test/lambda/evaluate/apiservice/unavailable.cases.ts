import { read } from '../../../../lambda/model/snapshot/source.ts';
import { deployment, pod, service, unread, type Changes } from '../build-snapshot.ts';
import { ruleTable } from '../rule-table.ts';

const LABELS = { 'app.kubernetes.io/name': 'billing' };

const withConditions = (conditions: object[], changes: Changes = {}): Changes => ({
  ...changes,
  snapshot: {
    validating: read([]),
    apiServices: read([
      {
        metadata: { name: 'v1.example.com', labels: LABELS },
        spec: { service: { namespace: 'billing', name: 'hook' } },
        status: { conditions },
      },
    ]),
  },
});
const down = (reason: string, changes: Changes = {}, message = '') =>
  withConditions([{ type: 'Available', status: 'False', reason, message }], changes);
const missing = (changes: Changes) => down('ServiceNotFound', { service: null, ...changes });
const severity = 'critical';

export default ruleTable('apiservice-unavailable', {
  bad: [
    {
      name: 'an uninstall',
      given: missing({}),
      severity,
      cause: 'left over',
      commands: ['kubectl delete apiservice/v1.example.com'],
    },
    {
      name: 'a Service that has moved',
      given: missing({ lookalikes: [service({ namespace: 'payments' })] }),
      severity,
      cause: 'in namespace payments',
      commands: [
        `kubectl patch apiservice/v1.example.com --type=merge -p '{"spec":{"service":{"namespace":"payments"}}}'`,
      ],
    },
    {
      name: "another application's Service of the same name, with no command",
      given: missing({
        lookalikes: [service({ namespace: 'shop', labels: { 'app.kubernetes.io/name': 'shop' } })],
      }),
      severity,
      cause: 'no such Service',
    },
    {
      name: 'a workload with no Service',
      given: missing({ workloads: [{ ...deployment(1), metadata: { name: 'hook', namespace: 'billing' } }] }),
      severity,
      cause: 'no such Service',
    },
    {
      name: 'unread workloads, with no command',
      given: missing({ backend: { workloads: unread('list deployments') } }),
      severity,
      cause: 'no such Service',
    },
    { name: 'a wrong port', given: down('ServicePortError'), severity, cause: 'Port 443 is not on' },
    {
      name: 'a Deployment scaled to zero',
      given: down('MissingEndpoints', { slices: [], pods: [], workloads: [deployment(0)] }),
      severity,
      cause: 'scaled to zero',
      commands: ['kubectl scale deployment/billing -n billing --replicas=1'],
    },
    {
      name: 'a blocked port',
      given: down('FailedDiscoveryCheck', {}, 'context deadline exceeded'),
      severity,
      cause: 'time out',
      advice: 'target port 8443',
    },
    {
      name: 'port 10250 on the host network',
      given: down('FailedDiscoveryCheck', {
        service: service({}, { ports: [{ name: 'https', port: 443, targetPort: 10250 }] }),
        pods: [{ ...pod(), spec: { hostNetwork: true } }],
      }),
      severity,
      cause: 'belongs to the kubelet',
    },
  ],
  quiet: [
    { name: 'one that is Available', given: withConditions([{ type: 'Available', status: 'True' }]) },
    { name: 'one that has just been registered', given: withConditions([]) },
  ],
});
