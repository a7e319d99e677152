import { setTimeout } from 'node:timers/promises';
import { groupByCause } from '../../lambda/render/cause-group.ts';
import { standardRbac } from '../../lambda/products/rbac.ts';
import { shippedProducts } from '../../lambda/products/load.ts';
import {
  caBundle,
  createCa,
  crd,
  eventually,
  installOperator,
  startCluster,
  validatingConfiguration,
  type Cluster,
} from '../lab/index.ts';
import { audit, onboard } from './harness/auditor.ts';

// An injector and a webhook on all pods reach the whole cluster, so these take turns in one of their own.
let cluster: Cluster;
let shop: Awaited<ReturnType<typeof installOperator>>;
const staged: Parameters<Cluster['remove']> = [];

const CONFIGURATIONS = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations';
const INJECTED = { annotations: { 'cert-manager.io/inject-ca-from': 'shop/serving' } };
const creating = (resource: string) => [
  { apiGroups: [''], apiVersions: ['v1'], resources: [resource], operations: ['CREATE'] },
];
const onConfigMaps = (name: string, clientConfig, metadata = {}) =>
  validatingConfiguration(
    name,
    { clientConfig, rules: creating('configmaps'), objectSelector: { matchLabels: { webhook: name } } },
    metadata,
  );
const write = (webhook: string) =>
  cluster.tryCreate({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', labels: { webhook } } });
const ends = (request: () => ReturnType<typeof write>, words: string) =>
  eventually(async () => {
    const { status, body } = await request();
    expect(status < 300 ? 'accepted' : body.message).toContain(words);
  });

async function stage(...objects: typeof staged) {
  await cluster.apply(...objects);
  staged.push(...objects);
}

/** What alerts, as reports group it. */
async function incidents() {
  const { findings } = (await audit(cluster, { secondLookMs: 0 })).result;
  const alerts = findings.filter(({ severity }) => !['low', 'info'].includes(severity));
  return groupByCause(alerts.map((finding) => ({ finding }))).map((group) =>
    group.map(({ finding }) => finding),
  );
}

async function onlyIncident() {
  const all = await incidents();
  expect(all.map(([{ cause }]) => cause)).toHaveLength(1);
  return all[0]!;
}

async function runFix({ fix: { commands } }) {
  expect(commands).not.toEqual([]);
  for (const command of commands) expect(await cluster.shell(command)).toMatchObject({ code: 0 });
}

beforeAll(async () => {
  cluster = await startCluster({ controllers: true });
  await onboard(cluster);
  shop = await installOperator(cluster, { name: 'shop', pods: ['ready', 'ready'] });
});
afterAll(() => cluster?.stop());
afterEach(() => cluster.remove(...staged.splice(0)));

describe('a CA injector', () => {
  let injector: typeof shop;
  const lease = (hoursAgo: number, holderIdentity: string) => ({
    apiVersion: 'coordination.k8s.io/v1',
    kind: 'Lease',
    metadata: { name: 'cert-manager-cainjector-leader-election', namespace: 'kube-system' },
    spec: {
      holderIdentity,
      renewTime: new Date(Date.now() - hoursAgo * 3_600_000).toISOString().replace('Z', '000Z'),
    },
  });
  const leader = async () =>
    `${(await cluster.get('/api/v1/namespaces/injector/pods')).items[0].metadata.name}_1`;
  const stageDependants = async () => {
    const { service } = shop.clientConfig();
    await stage(onConfigMaps('first', { service }, INJECTED), onConfigMaps('second', { service }, INJECTED));
    await ends(() => write('first'), 'x509');
  };

  test('that is absent is one cause for all that wait for it', async () => {
    await stageDependants();
    const incident = await onlyIncident();
    expect(incident.map(({ rule }) => rule)).toEqual(['webhook-ca-empty', 'webhook-ca-empty']);
    expect(incident[0]!.cause).toContain('cainjector is not installed');
  });

  test('that is scaled to zero is scaled up', async () => {
    const image = 'quay.io/jetstack/cert-manager-cainjector:v1.21.1';
    injector = await installOperator(cluster, { name: 'injector', image, pods: [] });
    await stageDependants();
    const [lead] = await onlyIncident();
    expect(lead!.cause).toContain('cainjector is down. Deployment injector/injector is scaled to zero');
    await runFix(lead!);
    await injector.startPods(1);
  });

  test('that never took its Lease is blamed only while it has injected nothing', async () => {
    await stageDependants();
    const [lead] = await onlyIncident();
    expect(lead!.cause).toContain('has never taken its leader election Lease');
    await stage(onConfigMaps('injected', shop.clientConfig(), INJECTED));
    expect((await onlyIncident())[0]!.cause).not.toContain('Lease');
  });

  test('that renews its Lease is not blamed, and Argo CD is when it wipes the CA', async () => {
    const metadata = { ...INJECTED, labels: { 'argocd.argoproj.io/instance': 'shop' } };
    await stage(lease(0, await leader()), onConfigMaps('synced', shop.clientConfig(), metadata));
    expect(await incidents()).toEqual([]);

    const live = await cluster.get(`${CONFIGURATIONS}/synced`);
    live.webhooks[0].clientConfig.caBundle = 'Cg==';
    await cluster.request('PUT', `${CONFIGURATIONS}/synced?fieldManager=argocd-controller`, live);
    await ends(() => write('synced'), 'failed calling webhook');
    const [lead] = await onlyIncident();
    expect(lead!.cause).toMatch(/Argo CD application shop.* wipes the CA that cert-manager's cainjector/);
    expect(lead!.fix.advice).toMatch(/ignoreDifferences.*RespectIgnoreDifferences=true/);
  });

  test('that is Running with an old Lease is restarted; a role without Leases is not partial', async () => {
    await stage(lease(5, await leader()));
    await stageDependants();
    const [lead, second] = await onlyIncident();
    expect(second).toBeDefined();
    expect(lead!.cause).toContain('no longer renews its leader election Lease');

    await cluster.apply(...standardRbac(shippedProducts(), { requiredOnly: true }));
    await eventually(async () => {
      const { snapshot, result } = await audit(cluster, { secondLookMs: 0 });
      expect(snapshot.caWriters?.[0]?.leases?.status).toBe('forbidden');
      expect(result.status).toBe('audited');
      expect(result.findings.map(({ id }) => id)).toEqual(expect.arrayContaining([lead!.id, second!.id]));
    });
    await onboard(cluster);
    await runFix(lead!);
    expect((await cluster.read(injector.deployment)).body.spec.template.metadata.annotations).toHaveProperty([
      'kubectl.kubernetes.io/restartedAt',
    ]);
  });
});

test('Argo CD is named when a render brings a CA that the pods do not serve', async () => {
  const bundle = caBundle(await createCa({ commonName: 'rendered' }));
  const rendered = validatingConfiguration('rendered', {
    clientConfig: shop.clientConfig({ caBundle: bundle }),
    rules: creating('pods'),
    objectSelector: { matchLabels: { 'app.kubernetes.io/name': 'buyer' } },
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'buyer' } },
  });
  const buyer = await installOperator(cluster, { name: 'buyer', pods: [] });
  await cluster.request('POST', `${CONFIGURATIONS}?fieldManager=argocd-controller`, rendered);
  staged.push(rendered, buyer.deployment);
  const pod = { apiVersion: 'v1', kind: 'Pod', ...buyer.deployment.spec.template };
  await ends(
    () => cluster.tryCreate({ ...pod, metadata: { ...pod.metadata, name: 'a', namespace: 'buyer' } }),
    'unknown authority',
  );
  await cluster.apply({ ...buyer.deployment, spec: { ...buyer.deployment.spec, replicas: 2 } });
  await stage(onConfigMaps('buyer', buyer.clientConfig()));

  // The webhook whose pods it refuses is listed under it.
  await eventually(async () => {
    const incident = await onlyIncident();
    expect(incident.map(({ rule }) => rule).sort()).toEqual([
      'webhook-calls-failing',
      'webhook-no-endpoints',
    ]);
    expect(incident[0]!.cause).toMatch(/Argo CD.* a new CA with each sync/);
    expect(incident[0]!.fix.lasting).toContain('RespectIgnoreDifferences=true');
  });
});

test.each([
  [
    'kustomize-controller',
    { labels: { 'kustomize.toolkit.fluxcd.io/name': 'shop' } },
    'Flux',
    'Kustomize patch',
  ],
  ['helm', { annotations: { 'meta.helm.sh/release-name': 'shop' } }, 'Helm release shop', '--force'],
])('%s is named when it wipes a CA', async (manager, metadata, name, setting) => {
  await stage(onConfigMaps(manager, shop.clientConfig(), metadata));
  expect(await incidents()).toEqual([]);
  // Times are kept in whole seconds, and a write in the second of creation counts as the install.
  await setTimeout(1_000);
  const live = await cluster.get(`${CONFIGURATIONS}/${manager}`);
  live.webhooks[0].clientConfig.caBundle = 'Cg==';
  await cluster.request('PUT', `${CONFIGURATIONS}/${manager}?fieldManager=${manager}`, live);
  await ends(() => write(manager), 'failed calling webhook');
  const [lead] = await onlyIncident();
  expect(lead!.cause).toContain(`The last write was by ${name}`);
  expect(lead!.fix.advice).toContain(setting);
});

test('a duplicate that gets no CA is named as one', async () => {
  const original = onConfigMaps('original', shop.clientConfig());
  const { service } = shop.clientConfig();
  const webhooks = original.webhooks.map((webhook) => ({ ...webhook, clientConfig: { service } }));
  await stage(original);
  await cluster.apply({ ...original, metadata: { name: 'copy' }, webhooks });
  await ends(() => write('original'), 'x509');
  const [lead] = await onlyIncident();
  expect(lead).toMatchObject({ resource: { name: 'copy' }, cause: expect.stringContaining('duplicate') });
  await runFix({ fix: { commands: lead!.fix.advice!.match(/kubectl .*/) } });
  await ends(() => write('original'), 'accepted');
});

test('a webhook that gates aws-node while its pods are Pending leads with the exemption', async () => {
  const guard = await installOperator(cluster, { name: 'guard', pods: ['unschedulable', 'unschedulable'] });
  await stage(onConfigMaps('pending', guard.clientConfig()));
  expect((await onlyIncident())[0]!.fix).toMatchObject({
    commands: [],
    advice: expect.stringContaining('add nodes'),
  });

  const elsewhere = { key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['guard'] };
  await stage(
    validatingConfiguration('guard', {
      clientConfig: guard.clientConfig(),
      rules: creating('pods'),
      namespaceSelector: { matchExpressions: [elsewhere] },
    }),
  );
  const awsNode = () =>
    cluster.tryCreate({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'aws-node', namespace: 'kube-system', labels: { 'k8s-app': 'aws-node' } },
      spec: { containers: [{ name: 'main', image: 'main' }] },
    });
  await ends(awsNode, 'failed calling webhook');
  const incident = await onlyIncident();
  expect(incident.map(({ rule, severity }) => `${severity} ${rule}`)).toEqual([
    'critical webhook-no-endpoints',
    'critical webhook-no-endpoints',
    'medium webhook-gates-system',
  ]);
  expect(incident[0]!.cause).toMatch(/deadlock.*aws-node/);
  await runFix(incident[0]!);
  await ends(awsNode, 'accepted');
});

test('a webhook that gates nodes while its pods are Pending is made to fail open', async () => {
  const gate = await installOperator(cluster, { name: 'gate', pods: ['unschedulable', 'unschedulable'] });
  await stage(
    validatingConfiguration('gate', { clientConfig: gate.clientConfig(), rules: creating('nodes') }),
  );
  const join = () => cluster.tryCreate({ apiVersion: 'v1', kind: 'Node', metadata: { name: 'joining' } });
  await ends(join, 'failed calling webhook');
  const [lead] = await onlyIncident();
  expect(lead!.cause).toMatch(/deadlock.*new nodes/);
  expect(lead!.fix.advice).toContain('set Fail again');
  await runFix(lead!);
  await ends(join, 'accepted');
});

test('a crash is listed under the CRDs that the release cannot use', async () => {
  const image = 'public.ecr.aws/karpenter/controller:1.0.8';
  const karpenter = await installOperator(cluster, { name: 'karpenter', image, pods: ['crash-loop'] });
  await stage(onConfigMaps('crashing', karpenter.clientConfig()));
  expect((await onlyIncident())[0]!.cause).toContain('crash loop');

  await stage(crd({ group: 'karpenter.sh', kind: 'NodePool', plural: 'nodepools', versions: ['v1beta1'] }));
  await eventually(async () => {
    const incident = await onlyIncident();
    expect(incident.map(({ rule }) => rule).sort()).toEqual([
      'operator-crd-mismatch',
      'webhook-no-endpoints',
    ]);
    expect(incident[0]!.fix.advice).toContain('Apply the CRDs of 1.0.8');
  });
});
