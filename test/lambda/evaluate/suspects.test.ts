import { read } from '../../../lambda/model/snapshot/source.ts';
import {
  buildSnapshot,
  bundleOf,
  deployment,
  NOW,
  pod,
  service,
  slice,
  type Changes,
} from './build-snapshot.ts';
import { evaluate } from './with-shipped.ts';

const hoursAgo = (hours: number) => new Date(NOW.getTime() - hours * 3_600_000).toISOString();
const worst = (changes: Changes) => evaluate(buildSnapshot(changes)).findings[0]!;
const runningFor = (hours: number) =>
  pod({ containerStatuses: [{ name: 'controller', state: { running: { startedAt: hoursAgo(hours) } } }] });
const counted = {
  series: [{ type: 'validating', name: 'check.example.com', failed: 400, answered: 0 }],
  slices: [{ ...slice([]), endpoints: [{ addresses: ['10.0.0.1'], targetRef: { name: 'billing-abc-1' } }] }],
};
const UNEXPLAINED = 'the objects that describe it look right';

describe('calls that fail with no error on record', () => {
  const synced = async (caAgeDays: number, podAgeHours: number) =>
    worst({
      ...counted,
      metadata: { managedFields: [{ manager: 'argocd-controller', time: hoursAgo(2) }] },
      clientConfig: { caBundle: await bundleOf([-caAgeDays, 300]) },
      pods: [runningFor(podAgeHours)],
    });

  test('are put down to a CA that came after the pods started', async () => {
    expect(await synced(0.1, 48)).toMatchObject({
      cause: expect.stringContaining('probably because Argo CD brought a new CA'),
      fix: { commands: [], advice: expect.stringContaining('Restart the pods') },
    });
  });

  test('but not to an old CA, nor once the pods have restarted', async () => {
    expect((await synced(30, 48)).cause).toContain(UNEXPLAINED);
    expect((await synced(0.1, 1)).cause).toContain(UNEXPLAINED);
  });

  test('are put down to a sidecar, unless it leaves the port alone', () => {
    const meshed = (annotations: object) => {
      const { metadata, spec } = pod();
      const containers = [...spec.containers, { name: 'istio-proxy' }];
      return worst({ ...counted, pods: [{ metadata: { ...metadata, annotations }, spec: { containers } }] });
    };
    expect(meshed({}).cause).toContain('probably demands mutual TLS');
    expect(meshed({ 'traffic.sidecar.istio.io/excludeInboundPorts': '80, 8443' }).cause).toContain(
      UNEXPLAINED,
    );
  });
});

test.each([
  ['CERTIFICATE_NAMESPACE/CERTIFICATE_NAME', true],
  ['serving', true],
  ['billing/serving.v2', false],
])('inject-ca-from: %s is malformed: %s', (from, isMalformed) => {
  const { cause } = worst({
    clientConfig: { caBundle: '' },
    metadata: { annotations: { 'cert-manager.io/inject-ca-from': from } },
  });
  expect(cause.includes('not the namespace/name of a Certificate')).toBe(isMalformed);
});

test('a container that is killed for its memory needs a higher limit', () => {
  const lastState = { terminated: { exitCode: 137, reason: 'OOMKilled' } };
  const pods = [pod({ containerStatuses: [{ name: 'controller', restartCount: 4, lastState }] })];
  expect(worst({ slices: [slice([false])], pods })).toMatchObject({
    cause: expect.stringContaining('runs out of memory'),
    fix: { advice: expect.stringContaining('Raise the memory limit') },
  });
});

test("an umbrella chart's other application is not taken for the missing server, unless it has the port", () => {
  const release = { 'app.kubernetes.io/instance': 'shop' };
  const beside = (ports: object[]) => {
    const base = { webhooks: [{ name: 'rules.monitoring.coreos.com' }], series: [] };
    const other = buildSnapshot({
      ...base,
      metadata: { name: 'platform-admission' },
      reference: { namespace: 'platform' },
      service: service({ namespace: 'platform' }),
    });
    const own = buildSnapshot({
      ...base,
      metadata: { name: 'shop-admission', labels: release },
      reference: { name: 'shop-rules-operator' },
      service: null,
      workloads: [
        {
          ...deployment(1),
          metadata: {
            name: 'shop-charts',
            namespace: 'billing',
            labels: { ...release, 'app.kubernetes.io/name': 'charts' },
          },
          spec: { template: { spec: { containers: [{ name: 'charts', ports }] } } },
        },
      ],
    });
    return evaluate({
      ...own,
      validating: read([...own.validating.value, ...other.validating.value]),
      backends: [...own.backends, ...other.backends],
    }).findings[0];
  };
  expect(beside([])).toMatchObject({
    cause: expect.stringContaining('Its release runs without the server'),
    fix: { commands: ['kubectl delete validatingwebhookconfiguration/shop-admission'] },
  });
  expect(beside([{ name: 'webhook', containerPort: 9443 }])).toMatchObject({ fix: { commands: [] } });
});
