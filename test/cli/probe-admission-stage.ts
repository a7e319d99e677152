import {
  caBundle,
  crd,
  createCa,
  createLeaf,
  customResource,
  daysFromNow,
  mutatingConfiguration,
  namespace,
  startWebhookServer,
  validatingConfiguration,
  type Cluster,
} from '../lab/index.ts';

import { newPodAddress } from '../lab/host/network.ts';

export const PRIVATE = 'not-for-any-report';

interface Expectation {
  outcome: 'answered' | 'failed' | 'not-tested';
  detail?: string;
  request?: string;
  /** Of the finding, for a webhook that failed. */
  severity?: string;
  cause?: string;
}

const answered = (request?: string): Expectation => ({ outcome: 'answered', request });
const untested = (detail: string): Expectation => ({ outcome: 'not-tested', detail });
const failsClosed = (cause?: string, request?: string): Expectation => ({
  outcome: 'failed',
  severity: 'critical',
  cause,
  request,
});
const failsOpen: Expectation = { outcome: 'failed', severity: 'high' };

const FAULTS = {
  'wrong-ca': 'not signed by the CA',
  expired: 'has expired',
  'wrong-san': 'issued for another name',
  'path-gone': 'does not serve the path',
  closed: 'Nothing listens',
  hang: 'time out',
};
type Backend = keyof typeof FAULTS | 'allow' | 'deny';

interface Case {
  backend: Backend;
  expected: Expectation;
  mutating?: boolean;
  /** Cases of one scene match the same custom resource. The default is a scene of its own. */
  scene?: string;
  operations?: string[];
  /** A built-in resource, in place of the scene's. Only objects labelled with the case's name match. */
  on?: [group: string, resource: string];
  fields?: object;
}

const open = { failurePolicy: 'Ignore' };
const twin = (name: string, fields = {}) => ({ name: `${name}.twin.test`, ...fields });
const inNamespaces = (team: string) => ({ namespaceSelector: { matchLabels: { team } } });
const template = (group: string, resource: string): [string, Case] => [
  `new-${resource}`,
  {
    backend: 'allow',
    on: [group, resource],
    operations: ['CREATE'],
    expected: answered(`create of ${resource}`),
  },
];

/** By the name of the configuration, which is also the order in which mutating webhooks are called. */
export const CASES: Record<string, Case> = {
  ...Object.fromEntries(
    Object.entries(FAULTS).flatMap(([backend, cause]) => [
      [
        `${backend}-closed`,
        { backend, scene: backend, operations: ['CREATE'], expected: failsClosed(cause) },
      ],
      [
        `${backend}-open`,
        {
          backend,
          scene: backend,
          operations: ['UPDATE'],
          mutating: true,
          fields: open,
          expected: failsOpen,
        },
      ],
    ]),
  ),
  neighbour: { backend: 'allow', scene: 'wrong-ca', fields: open, expected: answered() },
  denier: { backend: 'deny', scene: 'several', expected: answered() },
  'update-only': {
    backend: 'closed',
    operations: ['UPDATE'],
    expected: failsClosed('Nothing listens', 'update'),
  },
  'delete-only': {
    backend: 'expired',
    operations: ['DELETE'],
    expected: failsClosed('has expired', 'delete'),
  },
  'delete-allowed': { backend: 'allow', operations: ['DELETE'], expected: answered('delete') },
  'no-object': { backend: 'wrong-san', scene: 'empty', expected: failsClosed('another name', 'create') },
  'nothing-to-update': {
    backend: 'closed',
    scene: 'empty',
    operations: ['UPDATE'],
    expected: untested('no object'),
  },
  'invalid-mutating': { backend: 'allow', scene: 'impossible', mutating: true, expected: answered() },
  'invalid-validating': { backend: 'closed', scene: 'impossible', expected: untested('refused before') },

  'chain-1': { backend: 'allow', scene: 'chain', mutating: true, expected: answered() },
  'chain-2': { backend: 'closed', scene: 'chain', mutating: true, expected: failsClosed('Nothing listens') },
  'chain-3': {
    backend: 'allow',
    scene: 'chain',
    mutating: true,
    expected: untested('hidden behind chain-2'),
  },
  'chain-4': { backend: 'expired', scene: 'chain', expected: untested('hidden behind chain-2') },
  'detour-1': {
    backend: 'closed',
    scene: 'detour',
    mutating: true,
    operations: ['UPDATE'],
    expected: failsClosed(),
  },
  'detour-2': { backend: 'allow', scene: 'detour', expected: answered('create') },
  'several-1': { backend: 'closed', scene: 'several', expected: failsClosed() },
  'several-2': { backend: 'expired', scene: 'several', expected: failsClosed() },

  'twin-broken': {
    backend: 'expired',
    scene: 'twin',
    fields: twin('url'),
    expected: failsClosed('has expired'),
  },
  'twin-healthy': { backend: 'allow', scene: 'twin', fields: twin('url'), expected: answered() },
  'apart-broken': { backend: 'closed', fields: twin('apart', open), expected: failsOpen },
  'apart-healthy': { backend: 'allow', fields: twin('apart', open), expected: answered() },
  'alike-broken': {
    backend: 'closed',
    scene: 'alike',
    fields: twin('alike', open),
    expected: untested('same name'),
  },
  'alike-healthy': {
    backend: 'allow',
    scene: 'alike',
    fields: twin('alike', open),
    expected: untested('same name'),
  },
  'types-healthy': {
    backend: 'allow',
    scene: 'types',
    mutating: true,
    fields: twin('types'),
    expected: answered(),
  },
  'types-broken': {
    backend: 'path-gone',
    scene: 'types',
    fields: twin('types'),
    expected: failsClosed('the path'),
  },

  selectors: {
    backend: 'wrong-ca',
    on: ['', 'pods'],
    operations: ['CREATE'],
    fields: {
      ...inNamespaces('shop'),
      objectSelector: {
        matchExpressions: [
          { key: 'tier', operator: 'In', values: ['a', 'b'] },
          { key: 'tier', operator: 'NotIn', values: ['a'] },
          { key: 'inject', operator: 'Exists' },
          { key: 'skip', operator: 'DoesNotExist' },
        ],
      },
    },
    expected: failsClosed('not signed', 'create of pods in shop'),
  },
  relabelled: {
    backend: 'allow',
    on: ['', 'configmaps'],
    operations: ['UPDATE'],
    fields: inNamespaces('shop'),
    expected: answered('update'),
  },
  'namespace-labels': {
    backend: 'allow',
    on: ['', 'namespaces'],
    operations: ['CREATE'],
    fields: inNamespaces('new'),
    expected: answered(),
  },
  'namespace-delete': {
    backend: 'allow',
    on: ['', 'namespaces'],
    operations: ['DELETE'],
    expected: answered('delete'),
  },
  'service-copy': {
    backend: 'allow',
    on: ['', 'services'],
    operations: ['CREATE'],
    fields: inNamespaces('shop'),
    expected: answered(),
  },
  status: {
    backend: 'allow',
    on: ['', 'services/status'],
    operations: ['UPDATE'],
    expected: answered('services/status'),
  },
  'no-namespace': {
    backend: 'closed',
    on: ['', 'pods'],
    fields: inNamespaces('none'),
    expected: untested('no namespace'),
  },
  wildcard: { backend: 'closed', on: ['*', '*'], operations: ['*'], fields: open, expected: failsOpen },
  secrets: { backend: 'closed', on: ['', 'secrets'], expected: untested('only Secrets') },
  exec: {
    backend: 'closed',
    on: ['', 'pods/exec'],
    operations: ['CONNECT'],
    expected: untested('no served resource'),
  },
  conditional: {
    backend: 'closed',
    fields: { matchConditions: [{ name: 'never', expression: 'false' }] },
    expected: untested('matchConditions'),
  },
  loopback: {
    backend: 'allow',
    fields: { clientConfig: { url: 'https://127.0.0.1:23443/' } },
    expected: untested('beside the API server'),
  },
  ...Object.fromEntries([
    template('', 'configmaps'),
    template('apps', 'deployments'),
    template('networking.k8s.io', 'ingresses'),
  ]),
};

const object = (properties: object, rest = {}) => ({
  type: 'object',
  required: Object.keys(properties),
  properties,
  ...rest,
});

/** Scenes with no object, so that one must be made from the schema. */
const SCHEMAS = {
  empty: object({
    mode: { type: 'string', enum: ['fast', 'slow'] },
    size: { type: 'integer', minimum: 3 },
    period: { type: 'string', pattern: '^[0-9]+(s|m)$' },
    since: { type: 'string', format: 'date-time' },
    port: { 'x-kubernetes-int-or-string': true },
    routes: {
      type: 'array',
      minItems: 1,
      items: object({ host: { type: 'string', minLength: 8 }, tls: { type: 'boolean' } }),
    },
  }),
  impossible: object({ key: { type: 'string', pattern: '^z{3}-[0-9]{7}$' } }),
};

async function startBackends(cluster: Cluster) {
  const ca = await createCa();
  async function backend(name: Backend) {
    const address = newPodAddress();
    const certificate = await createLeaf({
      issuer: name === 'wrong-ca' ? await createCa({ commonName: 'other' }) : ca,
      sans: [name === 'wrong-san' ? '10.255.255.1' : address],
      notAfter: daysFromNow(name === 'expired' ? -1 : 90),
    });
    const server = await startWebhookServer({
      certificate,
      addresses: [address],
      behaviour: name === 'hang' || name === 'deny' ? name : 'allow',
      paths: name === 'path-gone' ? [] : undefined,
    });
    cluster.defer(server.stop);
    if (name === 'closed') await server.stop();
    return {
      server,
      clientConfig: { url: `https://${address}:${server.port}/review`, caBundle: caBundle(ca) },
    };
  }
  const names = [...Object.keys(FAULTS), 'allow', 'deny'] as Backend[];
  return Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, await backend(name)] as const)),
  );
}

/** The objects are made first, so that no webhook has been called when the probe starts. */
export async function stage(cluster: Cluster) {
  const backends = await startBackends(cluster);
  const inShop = (kind: string, fields: object, labels = {}) => ({
    apiVersion: 'v1',
    kind,
    metadata: { name: 'shop', namespace: 'shop', labels },
    ...fields,
  });
  await cluster.apply(
    namespace('shop', { labels: { team: 'shop', 'pod-security.kubernetes.io/enforce': 'restricted' } }),
    namespace('doomed', { labels: { case: 'namespace-delete' } }),
    inShop('Secret', { stringData: { key: PRIVATE } }, { case: 'wildcard' }),
    inShop('ConfigMap', { data: { key: PRIVATE } }),
    inShop('Service', { spec: { type: 'NodePort', ports: [{ port: 80 }] } }, { case: 'status' }),
  );
  const scenes = new Set(
    Object.entries(CASES).flatMap(([name, { on, scene = name }]) => (on ? [] : [scene])),
  );
  await Promise.all(
    [...scenes].map(async (scene) => {
      const spec = SCHEMAS[scene];
      const versions = spec && [{ name: 'v1', schema: { openAPIV3Schema: object({ spec }) } }];
      const definition = crd({ group: `${scene}.lab.test`, versions });
      await cluster.apply(definition, ...(spec ? [] : [customResource(definition)]));
    }),
  );

  for (const [
    name,
    { backend, mutating, scene = name, operations = ['CREATE', 'UPDATE'], on, fields },
  ] of Object.entries(CASES)) {
    const [group, resource] = on ?? [`${scene}.lab.test`, '*'];
    await cluster.apply(
      (mutating ? mutatingConfiguration : validatingConfiguration)(name, {
        clientConfig: backends[backend].clientConfig,
        timeoutSeconds: backend === 'hang' ? 1 : 5,
        rules: [{ apiGroups: [group], apiVersions: ['*'], resources: [resource], operations }],
        ...(on && { objectSelector: { matchLabels: { case: name } } }),
        ...fields,
      }),
    );
  }
  return backends;
}
