import { snapshotSchema } from '../../../lambda/model/snapshot/snapshot.ts';
import { buildSnapshot, CALLERS, deployment, pod, service, unread } from '../evaluate/build-snapshot.ts';

const PRIVATE = 'do-not-keep';
const annotations = {
  'kubectl.kubernetes.io/last-applied-configuration': PRIVATE,
  'example.com/token': PRIVATE,
  'meta.helm.sh/release-name': 'billing',
};
const metadata = {
  name: 'billing',
  annotations,
  managedFields: [{ manager: 'helm', fieldsV1: { [PRIVATE]: {} } }],
};
const spec = {
  containers: [{ name: 'controller', args: [PRIVATE], env: [{ name: 'TOKEN', value: PRIVATE }] }],
};
const terminated = { exitCode: 1, message: PRIVATE };

const fullOfSecrets = {
  metadata,
  service: service(metadata),
  pods: [
    { ...pod({ containerStatuses: [{ name: 'controller', lastState: { terminated } }] }), metadata, spec },
  ],
  workloads: [{ ...deployment(1), metadata, spec: { template: { metadata, spec } } }],
};

describe.each(CALLERS)('a snapshot with a %s webhook', (caller) => {
  test('keeps no environment value, argument, exit message or unlisted annotation', () => {
    const saved = JSON.stringify(buildSnapshot({ caller, ...fullOfSecrets }));
    expect(saved).not.toContain(PRIVATE);
    expect(saved).toContain('meta.helm.sh/release-name');
  });

  test('is unchanged by saving and parsing it again', () => {
    const snapshot = buildSnapshot({
      caller,
      ...fullOfSecrets,
      backend: { lookalikes: unread('list services') },
    });
    expect(snapshotSchema.parse(snapshot)).toEqual(snapshot);
    expect(snapshotSchema.parse(JSON.parse(JSON.stringify(snapshot)))).toEqual(snapshot);
  });
});

test('a list that Go wrote as null is empty', () => {
  const [{ endpointSlices }] = buildSnapshot({ slices: [{ ports: null, endpoints: null }] }).backends;
  expect(endpointSlices).toEqual({ status: 'read', value: [{ ports: [], endpoints: [] }] });
});

test('a snapshot of another schema version is refused', () => {
  expect(() => buildSnapshot({ snapshot: { schemaVersion: 2 } })).toThrow('schemaVersion');
});
