import {
  crd,
  customResource,
  eventually,
  installOperator,
  startCluster,
  type Cluster,
} from '../lab/index.ts';
import { auditAsJson, runCli } from './run-cli.ts';

let cluster: Cluster;
let standard: string;

beforeAll(async () => {
  cluster = await startCluster({ controllers: true });
  standard = (await runCli(['rbac'])).stdout;
  await apply(standard);
});
afterAll(() => cluster.stop());

async function apply(input: string) {
  expect(await cluster.kubectl(['apply', '-f', '-'], { input })).toMatchObject({ code: 0, stderr: '' });
}

const audit = async () => auditAsJson(['--kubeconfig', await cluster.kubeconfigFor('auditor')]);

async function statusForAuditor(path: string) {
  return (await cluster.request('GET', path, undefined, { token: cluster.tokens.auditor })).status;
}

/** A working conversion webhook with one object. Returns the path that lists it. */
async function installConverting(name: string) {
  const { group, clientConfig } = await installOperator(cluster, { name });
  const widgets = crd({ group, versions: ['v1', 'v2'], conversion: clientConfig() });
  await cluster.apply(widgets, customResource(widgets));
  const path = `/apis/${group}/v2/widgets`;
  await eventually(() => cluster.get(`${path}/sample`));
  return path;
}

test('the standard role is enough for an audit, and opens no Secrets or ConfigMaps', async () => {
  expect(await audit()).toMatchObject({ status: 'audited', code: 0, findings: [] });
  expect(await statusForAuditor('/api/v1/secrets')).toBe(403);
  expect(await statusForAuditor('/api/v1/configmaps')).toBe(403);
});

test('the command of the low finding grants the read that was missing', async () => {
  const path = await installConverting('billing');
  expect(await statusForAuditor(path)).toBe(403);
  const result = await audit();
  const findings = [{ rule: 'conversion-probe-not-granted', severity: 'low' }];
  expect(result).toMatchObject({ status: 'audited', code: 0, findings });

  for (const command of result.findings[0].fix.commands) expect((await cluster.shell(command)).code).toBe(0);
  await eventually(async () => expect(await statusForAuditor(path)).toBe(200));
  expect(await audit()).toMatchObject({ findings: [], coverage: { gaps: [] } });
});

test('given a cluster, it adds reads that aggregate, for CRDs that use conversion only', async () => {
  const path = await installConverting('shipping');
  await cluster.apply(crd({ group: 'plain.lab.test' }));
  const { stdout } = await runCli(['rbac', '--kubeconfig', await cluster.kubeconfigFor('auditor')]);
  expect(stdout.slice(0, standard.length)).toBe(standard);
  expect(await statusForAuditor(path)).toBe(403);

  await apply(stdout);
  await eventually(async () => expect(await statusForAuditor(path)).toBe(200));
  expect(await statusForAuditor('/apis/plain.lab.test/v1/widgets')).toBe(403);
});

test('when the CRDs cannot be listed, it prints no half of a manifest', async () => {
  expect(await runCli(['rbac', '--kubeconfig', await cluster.kubeconfigFor('nobody')])).toEqual({
    code: 4,
    stdout: '',
    stderr: expect.stringMatching(/could not list the CRDs of lab: .*forbidden.*\n$/),
  });
});
