import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { CreateKeyCommand, KMSClient } from '@aws-sdk/client-kms';
import { AUDITOR_GROUP } from '../../lambda/rules/rbac.ts';
import { HOME_ACCOUNT, eventually, startAws, startCluster, type Aws, type Cluster } from '../lab/index.ts';
import { installKarpenter, installKarpenterInWrongNamespace } from '../lab/stage/karpenter.ts';
import { sectionAbout } from '../lambda/publish/alert-section.ts';
import { readMetrics } from '../lambda/publish/read-metrics.ts';
import { onboard } from '../scenarios/harness/auditor.ts';
import { invokeBundle } from './invoke-bundle.ts';
import { resolveIntrinsics } from './resolve-intrinsics.ts';
import { synthesise, type Assembly } from './synthesise.ts';

// invokeBundle calls runNode24, and scripts/test.mjs looks here to learn that the suite needs Node 24.

const PRODUCTION = '111111111111';
const STAGING = '222222222222';
const FUNCTION_ROLE = `arn:aws:iam::${HOME_ACCOUNT}:role/AuditorFunction`;
const KARPENTER_CRDS = [
  'ec2nodeclasses.karpenter.k8s.aws',
  'nodeclaims.karpenter.sh',
  'nodepools.karpenter.sh',
];

let aws: Aws;
let broken: Cluster;
let healthy: Cluster;
let assembly: Assembly;
let bucket: Awaited<ReturnType<Aws['createBucket']>>;
let topic: Awaited<ReturnType<Aws['createTopic']>>;
let signingKeyArn: string;
let first: Awaited<ReturnType<typeof invokeAsDeployed>>;

async function invokeAsDeployed() {
  const deployed = assembly.only('AWS::Lambda::Function');
  const { accessKeyId, secretAccessKey, sessionToken } = await aws.credentialsFor(FUNCTION_ROLE);
  const invocation = await invokeBundle({
    bundle: assembly.bundleOf(deployed),
    handler: deployed.Handler,
    timeoutSeconds: deployed.Timeout,
    env: {
      ...resolveIntrinsics(deployed.Environment.Variables, {
        ...Object.fromEntries(assembly.resources('AWS::S3::Bucket').map(({ id }) => [id, bucket.name])),
        [`${assembly.resources('AWS::KMS::Key').find(({ KeySpec }) => KeySpec).id}.Arn`]: signingKeyArn,
        'AWS::Partition': 'aws',
        'AWS::Region': 'us-east-1',
        'AWS::AccountId': HOME_ACCOUNT,
        [assembly.only('AWS::SNS::Topic').id]: topic.arn,
      }),
      ...aws.env,
      AWS_ACCESS_KEY_ID: accessKeyId,
      AWS_SECRET_ACCESS_KEY: secretAccessKey,
      AWS_SESSION_TOKEN: sessionToken,
    },
  });
  return { ...invocation, alerts: await topic.takeMessages() };
}

beforeAll(async () => {
  await Promise.all([
    startAws().then((started) => (aws = started)),
    startCluster().then((started) => (broken = started)),
    startCluster().then((started) => (healthy = started)),
  ]);
  const config = { accounts: [PRODUCTION, STAGING], regions: ['us-east-1', 'eu-west-1'] };
  [assembly, bucket, topic] = await Promise.all([
    synthesise(mkdtempSync(join(process.env.LAB_SCRATCH!, 'app-')), config, aws.env),
    aws.createBucket('evidence'),
    aws.createTopic('alerts'),
    installKarpenterInWrongNamespace(broken),
    installKarpenter(healthy, { version: '0.37.5', admission: true }),
    onboard(broken),
    onboard(healthy),
  ]);
  await eventually(() => healthy.get('/apis/karpenter.sh/v1/nodepools/default'));

  const newKey = new CreateKeyCommand({ KeySpec: 'ECC_NIST_P256', KeyUsage: 'SIGN_VERIFY' });
  signingKeyArn = (await new KMSClient(aws.clientConfig).send(newKey)).KeyMetadata!.Arn!;

  const access = (account: string) => ({
    account,
    accessEntries: {
      [aws.addRole(account, 'EksWebhookAuditor', { trusts: [FUNCTION_ROLE] })]: [AUDITOR_GROUP],
    },
  });
  aws.addCluster({ ...access(PRODUCTION), name: 'payments', cluster: broken });
  aws.addCluster({ ...access(STAGING), name: 'checkout', region: 'eu-west-1', cluster: healthy });
  aws.addCluster({ ...access(STAGING), name: 'vault', endpointAccess: { endpointPublicAccess: false } });
  first = await invokeAsDeployed();
});

afterAll(() => Promise.all([aws?.stop(), broken?.stop(), healthy?.stop()]));

describe('the function, as the stack deploys it', () => {
  test('sends one alert that leads with the worst fault', () => {
    expect(first.alerts).toHaveLength(1);
    const [{ subject, body }] = first.alerts;
    expect(subject).toMatch(/^\[eks-webhook-auditor\] 3 critical, 1 high.*payments/);
    expect(body.split('\n')[0]).toBe('3 critical, 1 high. 3 clusters: 2 audited, 1 unreachable.');
  });

  test("says where Karpenter's Service really is, with the API server's own error", () => {
    const section = sectionAbout(first.alerts[0].body, `payments (${PRODUCTION}, us-east-1)`);
    expect(section).toMatch(/^CRITICAL .*kube-system\/karpenter, but that Service is in namespace karpenter/);
    expect(section).toContain('service "karpenter" not found');
    for (const name of KARPENTER_CRDS) expect(section).toContain(`CustomResourceDefinition ${name}`);
  });

  test('names the unreachable cluster with its likely cause, and leaves the healthy one out', () => {
    const [{ body }] = first.alerts;
    expect(sectionAbout(body, `vault (${STAGING}, us-east-1)`)).toMatch(/^HIGH .*endpoint is private/);
    expect(body).not.toContain('checkout');
  });

  test('writes its metrics, and nothing else, to standard output', () => {
    // Each Karpenter has an upgrade step ahead of it, and supports Kubernetes up to 1.30.
    const lowFindings = broken.version.includes('1.30') ? 2 : 4;
    expect(readMetrics(first.stdout)).toEqual({
      'Findings Severity=critical': 3,
      'Findings Severity=high': 1,
      'Findings Severity=medium': 0,
      'Findings Severity=low': lowFindings,
      'Findings Severity=info': 0,
      'Findings Audit=webhook': 0,
      'Findings Audit=conversion': 3,
      'Findings Audit=stored-versions': 0,
      'Findings Audit=apiservice': 0,
      'Findings Audit=operator': lowFindings,
      'Findings Audit=reach': 1,
      NewCriticalFindings: 3,
      SuppressedFindings: 0,
      ClustersAudited: 2,
      ClustersPartial: 0,
      ClustersUnreachable: 1,
      ScopesUnreachable: 0,
      RunCompleted: 1,
    });
    expect(first.stdout).toMatch(/^(\{"_aws".*\n)+$/);
  });

  test('stores the report where the alert says, beside a snapshot of each cluster', async () => {
    const folder = `runs/${first.result.runId}`;
    expect(first.alerts[0].body).toContain(`Full report: ${bucket.url}/${folder}/report.json`);
    const { clusters } = JSON.parse((await bucket.read(`${folder}/report.json`)).toString());
    expect(Object.fromEntries(clusters.map(({ name, status }) => [name, status]))).toEqual({
      payments: 'audited',
      checkout: 'audited',
      vault: 'unreachable',
    });
    expect(await bucket.keys(`${folder}/snapshots/`)).toHaveLength(3);
  });

  test('only reads from a cluster', () => {
    const requests = broken.auditLog().filter(({ user }) => user.username?.startsWith('arn:'));
    expect(new Set(requests.map(({ verb }) => verb))).toEqual(new Set(['get', 'list']));
  });

  test("stops reporting Karpenter once the alert's commands have been run", async () => {
    const section = sectionAbout(first.alerts[0].body, 'payments');
    const commands = section.match(/kubectl patch .*/g)!;
    expect(commands).toHaveLength(KARPENTER_CRDS.length);
    expect(await broken.shell(commands.join('\n'))).toMatchObject({ code: 0 });
    for (const path of ['karpenter.sh/v1beta1/nodepools', 'karpenter.k8s.aws/v1beta1/ec2nodeclasses']) {
      await eventually(() => broken.get(`/apis/${path}/default`));
    }

    const { alerts, stdout } = await invokeAsDeployed();
    expect(readMetrics(stdout)).toMatchObject({ 'Findings Audit=conversion': 0, ClustersAudited: 2 });
    expect(alerts.map(({ body }) => body).join()).not.toContain('CRITICAL');
  });
});
