import { service, slice } from '../build-snapshot.ts';
import { targetRuleTable } from '../rule-table.ts';

const APP = 'app.kubernetes.io/name';

const podOf = (
  name: string,
  { image = `${name}:1`, port = 8443, labels = { [APP]: name } as object, ready = true } = {},
) => ({
  ready,
  metadata: { name: `${name}-abc-1`, labels, ownerReferences: [{ kind: 'ReplicaSet', name: `${name}-abc` }] },
  spec: { containers: [{ name: 'manager', image, ports: [{ containerPort: port }] }] },
});

const selecting = (...pods: ReturnType<typeof podOf>[]) => ({
  service: service({}, { selector: { tier: 'operator' } }),
  pods,
  slices: [
    {
      ...slice([]),
      endpoints: pods.map(({ metadata: { name }, ready }) => ({
        targetRef: { name },
        conditions: { ready },
      })),
    },
  ],
});

const NARROW = [
  `kubectl patch service/hook -n billing --type=merge -p '{"spec":{"selector":{"${APP}":"billing"}}}'`,
];
const answered = [{ type: 'validating', name: 'check.example.com', failed: 0, answered: 500 }];
const own = podOf('billing');

export default targetRuleTable('foreign-pods', {
  bad: [
    {
      name: 'a workload without the port',
      given: selecting(podOf('audit', { port: 9000 }), own),
      severity: 'critical',
      cause: 'meant for billing to audit',
      commands: NARROW,
    },
    {
      name: 'another operator on the same port',
      given: selecting(podOf('audit'), own),
      severity: 'critical',
      cause: 'meant for billing to audit',
      commands: NARROW,
    },
    {
      name: 'another project whose image has the same name',
      given: selecting(
        podOf('audit', { image: 'r.example/audit/controller:1' }),
        podOf('billing', { image: 'r.example/billing/controller:1' }),
      ),
      severity: 'critical',
      cause: 'meant for billing to audit',
      commands: NARROW,
    },
    {
      name: 'two workloads that fit equally, with no command',
      given: selecting(podOf('audit'), podOf('ledger')),
      severity: 'critical',
      cause: 'between audit and ledger',
      advice: 'Add a label',
    },
    {
      name: 'a workload without the port, while the open connection works',
      given: { ...selecting(podOf('audit', { port: 9000 }), own), series: answered },
      only: ['validating'],
      severity: 'medium',
      cause: 'too wide',
      commands: NARROW,
    },
  ],
  quiet: [
    { name: 'a canary', given: selecting(own, podOf('canary', { image: 'mirror.example/billing:2' })) },
    {
      name: 'another build of the same application',
      given: selecting(own, podOf('fips', { labels: { [APP]: 'billing' } })),
    },
    { name: 'a stranger that is not ready', given: selecting(own, podOf('audit', { ready: false })) },
  ],
});
