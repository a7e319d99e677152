import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { withCluster } from '../../cli/kubeconfig/with-cluster.ts';
import { probeAdmission } from '../../cli/probe/probe.ts';
import { TEMPLATES } from '../../cli/probe/templates.ts';
import { ApiError, Timeout } from '../../lambda/collect/kubernetes/api-error.ts';
import type { Client } from '../../lambda/collect/kubernetes/client.ts';
import { webhookConfigurationSchema } from '../../lambda/model/snapshot/webhook.ts';
import { eventually, startCluster, validatingConfiguration, type Cluster } from '../lab/index.ts';
import { CASES, PRIVATE, stage } from './probe-admission-stage.ts';
import { auditAsJson, runCli } from './run-cli.ts';
import { scratchFolder } from './scratch-folder.ts';

const saved = join(scratchFolder().path, 'snapshot.json');
let cluster: Cluster;
let backends: Awaited<ReturnType<typeof stage>>;
let kubeconfig: string;
let report, snapshot, requests, reviews, storedBefore, storedAfter;

const byName = (probes, name: string) => probes.find(({ configuration }) => configuration === name);
const isWrite = ({ verb }) => !['get', 'list'].includes(verb);

/** Every object that the probe could have reached. A change would give one a new resourceVersion. */
async function stored() {
  const crds = await cluster.get('/apis/apiextensions.k8s.io/v1/customresourcedefinitions');
  const paths = [
    ...['namespaces', 'pods', 'services', 'configmaps', 'secrets'].map((plural) => `/api/v1/${plural}`),
    '/apis/apps/v1/deployments',
    '/apis/networking.k8s.io/v1/ingresses',
    ...crds.items.map(({ spec }) => `/apis/${spec.group}/v1/widgets`),
  ];
  return Promise.all(paths.map(async (path) => (await cluster.get(path)).items));
}

/** The API server acts on configurations in order, so all are live once a later one is. */
async function waitForConfigurations(name: string) {
  const rules = [
    { apiGroups: [''], apiVersions: ['v1'], resources: ['limitranges'], operations: ['CREATE'] },
  ];
  const marker = validatingConfiguration(name, {
    clientConfig: backends.deny.clientConfig,
    rules,
    objectSelector: { matchLabels: { name } },
  });
  await cluster.apply(marker);
  await eventually(async () => {
    const { body } = await cluster.tryCreate({
      apiVersion: 'v1',
      kind: 'LimitRange',
      metadata: { name, labels: { name } },
    });
    expect(body.message).toMatch('denied by policy');
  });
  await cluster.remove(marker);
}

/** Probes some of the staged configurations in this process, through a client that the test can tamper with. */
function probeOnly(
  names: string[],
  wrap = (client: Client) => client,
  { edit = (source) => source, seconds = 100 } = {},
) {
  const only = ({ value }) => ({
    status: 'read',
    value: value.filter(({ metadata }) => names.includes(metadata.name)),
  });
  const part = edit(
    structuredClone({
      ...snapshot,
      mutating: only(snapshot.mutating),
      validating: only(snapshot.validating),
    }),
  );
  return withCluster({ kubeconfig, timeout: 100 }, (client) =>
    probeAdmission(wrap(client), part, { deadline: Date.now() + seconds * 1000, report: () => {} }),
  );
}

beforeAll(async () => {
  cluster = await startCluster();
  backends = await stage(cluster);
  await waitForConfigurations('staged');
  kubeconfig = await cluster.kubeconfigFor('admin');
  storedBefore = await stored();
  report = await auditAsJson(['--kubeconfig', kubeconfig, '--probe-admission', '--save-snapshot', saved]);
  storedAfter = await stored();
  snapshot = JSON.parse(readFileSync(saved, 'utf8'));
  requests = cluster.auditLog().filter(({ userAgent }) => userAgent?.startsWith('eks-webhook-auditor/'));
  reviews = Object.values(backends).flatMap(({ server }) => server.requests.map(({ request }) => request));
});
afterAll(() => cluster.stop());

test.each(Object.entries(CASES))(
  '%s',
  (name, { expected: { outcome, detail, request, severity, cause } }) => {
    expect(byName(snapshot.admissionProbes, name)).toMatchObject({
      outcome,
      ...(detail && { detail: expect.stringContaining(detail) }),
      ...(request && { request: expect.stringContaining(request) }),
    });
    const findings = report.findings.filter(
      ({ resource, severity }) => resource.name === name && !['low', 'info'].includes(severity),
    );
    expect(findings).toMatchObject(
      severity
        ? [{ rule: 'webhook-calls-failing', severity, cause: expect.stringContaining(cause ?? '') }]
        : [],
    );
    const gaps = report.coverage.gaps.filter(
      ({ resource, rules }) => resource?.name === name && rules.includes('webhook-calls-failing'),
    );
    expect(gaps.map(({ reason }) => reason)).toEqual(detail ? [expect.stringContaining(detail)] : []);
  },
);

test('healthy and denying webhooks count as checked, and progress goes to stderr', () => {
  const tested = Object.values(CASES).filter(({ expected }) => expected.outcome !== 'not-tested');
  expect(report).toMatchObject({ code: 1, status: 'audited' });
  expect(report.coverage.checked['webhook-calls-failing']).toBe(tested.length);
  expect(report.stderr).toMatch('dry-run create of pods in shop');
});

test('every write is a dry run, and nothing changes', () => {
  const writes = requests.filter(isWrite);
  expect(new Set(writes.map(({ verb }) => verb))).toEqual(new Set(['create', 'patch', 'delete']));
  expect(writes.filter(({ requestURI }) => !requestURI.endsWith('?dryRun=All'))).toEqual([]);
  // The log shows what was asked for. The reviews show how the API server took it.
  expect(new Set(reviews.map(({ operation, dryRun }) => `${operation} ${dryRun}`))).toEqual(
    new Set(['CREATE true', 'UPDATE true', 'DELETE true']),
  );
  expect(storedAfter).toEqual(storedBefore);
});

test('no Secret is touched, and no ConfigMap is read or copied', () => {
  expect(requests.filter(({ requestURI }) => requestURI.includes('secrets'))).toEqual([]);
  expect(
    requests.filter(({ verb, objectRef }) => verb === 'get' && objectRef?.resource === 'configmaps'),
  ).toEqual([]);
  const created = reviews.filter(({ operation }) => operation === 'CREATE');
  expect(created.map(({ kind }) => kind.kind)).toContain('ConfigMap');
  expect(JSON.stringify([created, snapshot, report])).not.toContain(PRIVATE);
});

test('webhooks share requests, and /metrics is read a few times', () => {
  const writesTo = (group: string) =>
    requests.filter(isWrite).filter(({ objectRef }) => objectRef.apiGroup === group);
  expect(writesTo('several.lab.test')).toHaveLength(1);
  expect(writesTo('chain.lab.test')).toHaveLength(1);
  // Four of them are the audit's search for a second API server.
  expect(requests.filter(({ requestURI }) => requestURI === '/metrics').length).toBeLessThanOrEqual(8);
});

test('the saved snapshot replays with the same findings', async () => {
  expect((await auditAsJson(['--snapshot', saved])).stdout).toBe(report.stdout);
});

test('a delete with a DeleteOptions body ignores dryRun in the query, so the probe sends none', async () => {
  const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'victim' } };
  const path = '/api/v1/namespaces/default/configmaps/victim?dryRun=All';
  await cluster.apply(object);
  expect((await cluster.request('DELETE', path)).status).toBe(200);
  expect((await cluster.read(object)).status).toBe(200);
  await cluster.request('DELETE', path, { apiVersion: 'v1', kind: 'DeleteOptions' });
  expect((await cluster.read(object)).status).toBe(404);
});

test('with only the read-only role, nothing is tested and the reason is given', async () => {
  await cluster.kubectl(['apply', '-f', cluster.writeFile('rbac.yaml', (await runCli(['rbac'])).stdout)]);
  // No controller aggregates roles here, so the parts are bound directly.
  const { items } = await cluster.get('/apis/rbac.authorization.k8s.io/v1/clusterroles');
  for (const {
    metadata: { name },
  } of items.filter(({ metadata }) => metadata.name.startsWith('eks-webhook-auditor')))
    await cluster.kubectl([
      'create',
      'clusterrolebinding',
      `${name}-direct`,
      `--clusterrole=${name}`,
      '--group=eks-webhook-auditor',
    ]);
  const file = `${saved}.reader`;
  await auditAsJson([
    '--kubeconfig',
    await cluster.kubeconfigFor('auditor'),
    '--probe-admission',
    '--save-snapshot',
    file,
  ]);
  const { admissionProbes } = JSON.parse(readFileSync(file, 'utf8'));
  expect(new Set(admissionProbes.map(({ outcome }) => outcome))).toEqual(new Set(['not-tested']));
  expect(byName(admissionProbes, 'no-object').detail).toMatch(/^no rights for the dry run: .*cannot create/);
});

describe('when the counters are no help', () => {
  const names = ['closed-closed', 'closed-open', 'delete-allowed'];
  const outcomes = (probes) => names.map((name) => byName(probes, name).outcome);

  test('forbidden: only fail-closed webhooks get a verdict', async () => {
    const probes = await probeOnly(
      names,
      (client) => (request, consume) =>
        request.path === '/metrics' ? Promise.reject(new ApiError(403, '')) : client(request, consume),
    );
    expect(outcomes(probes)).toEqual(['failed', 'not-tested', 'answered']);
  });

  test.each([
    [1, 'failed'],
    [Infinity, 'not-tested'],
  ])('the process changes %d times: a fail-open webhook is %s', async (changes, outcome) => {
    let reads = 0;
    async function* ofAnotherProcess(chunks: AsyncIterable<Buffer>) {
      yield Buffer.from(`process_start_time_seconds ${Math.min(reads++, changes)}\n`);
      yield* chunks;
    }
    const probes = await probeOnly(
      names,
      (client) => (request, consume) =>
        client(request, (chunks) => consume(request.path === '/metrics' ? ofAnotherProcess(chunks) : chunks)),
    );
    expect(outcomes(probes)).toEqual(['failed', outcome, 'answered']);
  });
});

test("a write asks for longer than any webhook's timeout, and one cut short blames nobody", async () => {
  const asked: number[] = [];
  const probes = await probeOnly(['closed-open'], (client) => async (request, consume) => {
    const result = await client(request, consume);
    if (!request.dryRun) return result;
    asked.push(request.timeoutMs!);
    throw new Timeout('no complete answer');
  });
  expect(asked).toHaveLength(1);
  expect(asked[0]).toBeGreaterThan(34_000);
  expect(probes).toMatchObject([{ outcome: 'not-tested', detail: expect.stringContaining('cut short') }]);
});

describe('nothing is written', () => {
  // Neither can be staged: v1 refuses such sideEffects, and the lab has no aggregated server.
  const legacy = (source) => {
    source.validating.value[0].webhooks[0].sideEffects = 'Unknown';
    return source;
  };
  const aggregated = (source) => ({
    ...source,
    apiServices: { status: 'read', value: [{ metadata: { name: 'v1.several.lab.test' } }] },
  });

  test.each([
    ['where sideEffects forbid it', { edit: legacy }, 'sideEffects'],
    ['to an aggregated API', { edit: aggregated }, 'no served resource'],
    ['without the time to wait for the webhook', { seconds: 5 }, 'raise --timeout'],
  ])('%s', async (_, options, reason) => {
    const writes: string[] = [];
    const probes = await probeOnly(
      ['several-1', 'several-2'],
      (client) => (request, consume) => {
        if (request.dryRun) writes.push(request.path);
        return client(request, consume);
      },
      options,
    );
    expect(writes).toEqual([]);
    expect(probes).toMatchObject(
      Array(2).fill({ outcome: 'not-tested', detail: expect.stringContaining(reason) }),
    );
  });
});

test('every built-in template is valid enough to reach a validating webhook', async () => {
  const webhooks = [...TEMPLATES.keys()].map((name) => {
    const [resource, ...group] = name.split('.');
    const rules = [
      { apiGroups: [group.join('.')], apiVersions: ['*'], resources: [resource], operations: ['CREATE'] },
    ];
    return {
      name: `${name}.template.test`,
      clientConfig: backends.allow.clientConfig,
      rules,
      objectSelector: { matchLabels: { case: 'templates' } },
    };
  });
  const [configuration] = await cluster.apply(validatingConfiguration('templates', webhooks));
  await waitForConfigurations('templated');
  const edit = (source) => ({
    ...source,
    validating: { status: 'read', value: [webhookConfigurationSchema.parse(configuration)] },
  });
  // With nothing to copy, only the templates are left.
  const probes = await probeOnly(
    [],
    (client) => (request, consume) =>
      request.query?.labelSelector === undefined
        ? client(request, consume)
        : Promise.reject(new ApiError(500, '')),
    { edit },
  );
  expect(probes).toHaveLength(TEMPLATES.size);
  expect(probes.filter(({ outcome }) => outcome !== 'answered')).toEqual([]);
});
