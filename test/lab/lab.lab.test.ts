import { DescribeClusterCommand, EKSClient, paginateListClusters } from '@aws-sdk/client-eks';
import { PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { PublishCommand, SNSClient } from '@aws-sdk/client-sns';
import { AssumeRoleCommand, STSClient } from '@aws-sdk/client-sts';
import { Hash } from '@smithy/hash-node';
import { SignatureV4 } from '@smithy/signature-v4';
import {
  crd,
  createLeaf,
  customResource,
  daysFromNow,
  eventually,
  installOperator,
  runCfnLint,
  runNode24,
  startAws,
  startCluster,
  validatingConfiguration,
  type Aws,
  type Cluster,
} from './index.ts';

let cluster: Cluster;
let aws: Aws;

beforeAll(async () => {
  cluster = await startCluster();
  aws = await startAws();
});
afterAll(() => Promise.all([cluster?.stop(), aws?.stop()]));

async function stageAdmission(name: string, target = cluster) {
  const operator = await installOperator(target, { name });
  const { group } = operator;
  const widgets = crd({ group });
  const webhook = { group, clientConfig: operator.clientConfig(), timeoutSeconds: 1 };
  await target.apply(widgets, validatingConfiguration(name, webhook));
  const create = () => target.tryCreate(customResource(widgets));
  await eventually(async () => {
    expect((await create()).status).toBe(201);
    expect(operator.server.requests).not.toHaveLength(0);
  });
  return { operator, create };
}

describe('a webhook that admitted requests', () => {
  const expiredLeaf = ({ ca, dnsName }) =>
    createLeaf({ issuer: ca, sans: [dnsName], notAfter: daysFromNow(-1) });

  test.concurrent.each([
    ['stopped', 'connection refused', ({ server }) => server.stop()],
    ['denying', 'denied by policy', ({ server }) => server.setBehaviour('deny')],
    ['hanging', /deadline exceeded|Timeout/, ({ server }) => server.setBehaviour('hang')],
    ['moved', 'rejected our request', ({ server }) => server.setPaths(['/other'])],
    ['expired', 'certificate has expired', async (op) => op.server.setCertificate(await expiredLeaf(op))],
    ['unready', 'no endpoints available', (op) => op.setPods(['crash-loop', 'image-pull', 'unschedulable'])],
    ['scaled-down', 'no endpoints available', (op) => op.setPods([])],
    ['uninstalled', 'service "uninstalled" not found', (op) => op.uninstall()],
  ])('fails them once %s', async (name, message, breakIt) => {
    const { operator, create } = await stageAdmission(name);
    await breakIt(operator);
    await eventually(async () => expect((await create()).body.message).toMatch(message));
  });

  test('follows its pods on a second cluster with real controllers', async () => {
    const second = await startCluster({ controllers: true });
    try {
      const { operator, create } = await stageAdmission('managed', second);
      await operator.setPods(['crash-loop']);
      await eventually(async () => expect((await create()).body.message).toMatch('no endpoints available'));
    } finally {
      await second.stop();
    }
  });
});

test('reading another version goes through the conversion webhook', async () => {
  const convert = (object) => ({ ...object, spec: { replicas: object.spec.size } });
  const operator = await installOperator(cluster, { name: 'converter', convert });
  const widgets = crd({
    group: operator.group,
    versions: ['v1beta1', 'v1'],
    conversion: operator.clientConfig(),
  });
  await cluster.apply(widgets, customResource(widgets, { spec: { size: 3 } }));
  const readV1 = () => cluster.read(customResource(widgets, { version: 'v1' }));

  await eventually(async () => expect((await readV1()).body.spec).toEqual({ replicas: 3 }));
  await operator.server.stop();
  expect((await readV1()).body.message).toMatch(/conversion webhook for .* failed/);
});

test.each(['token', 'certificate'] as const)('a %s kubeconfig is held to RBAC and audited', async (kind) => {
  const kubeconfig = await cluster.kubeconfigFor('auditor', kind);
  const { stderr } = await cluster.shell(`kubectl --kubeconfig '${kubeconfig}' get secret ${kind}`);
  expect(stderr).toMatch('User "auditor" cannot get');
  await eventually(() => {
    const entry = cluster.auditLog().find(({ objectRef }) => objectRef?.name === kind);
    expect(entry.user.groups).toContain('eks-webhook-auditor');
  });
});

async function assume(RoleArn: string, ExternalId?: string) {
  const command = new AssumeRoleCommand({ RoleArn, ExternalId, RoleSessionName: 'test' });
  const { AccessKeyId, SecretAccessKey, SessionToken } = (await new STSClient(aws.clientConfig).send(command))
    .Credentials!;
  return { accessKeyId: AccessKeyId!, secretAccessKey: SecretAccessKey!, sessionToken: SessionToken };
}

describe('an EKS token', () => {
  const account = '111111111111';
  let mapped, unmapped;

  beforeAll(async () => {
    const role = aws.addRole(account, 'Mapped');
    aws.addCluster({ account, name: 'prod', cluster, accessEntries: { [role]: ['system:monitoring'] } });
    mapped = await assume(role);
    unmapped = await assume(aws.addRole(account, 'Unmapped'));
  });

  async function present({ credentials = mapped, name = 'prod', query = {}, suffix = '', ...signing } = {}) {
    const hostname = 'sts.us-east-1.amazonaws.com';
    const sha256 = Hash.bind(null, 'sha256');
    const signed = await new SignatureV4({
      service: 'sts',
      region: 'us-east-1',
      credentials,
      sha256,
    }).presign(
      {
        method: 'GET',
        protocol: 'https:',
        hostname,
        path: '/',
        query: { Action: 'GetCallerIdentity', Version: '2011-06-15' },
        headers: { host: hostname, 'x-k8s-aws-id': name },
      },
      { expiresIn: 60, ...signing },
    );
    const url = `https://${hostname}/?${new URLSearchParams({ ...signed.query, ...query })}`;
    const token = `k8s-aws-v1.${Buffer.from(url).toString('base64url')}${suffix}`;
    return (await cluster.request('GET', '/metrics', undefined, { token })).status;
  }

  test('is accepted when correctly signed, with the groups of its access entry', async () => {
    expect(await present()).toBe(200);
  });

  test.each([
    ['tampered with', 'signature', () => ({ query: { 'X-Amz-Expires': '61' } })],
    [
      'signed with another secret',
      'signature',
      () => ({ credentials: { ...mapped, secretAccessKey: 'other' } }),
    ],
    ['for another cluster', 'signature', () => ({ name: 'staging' })],
    ['of an unmapped role', 'no access entry', () => ({ credentials: unmapped })],
    ['padded', 'unpadded', () => ({ suffix: '=' })],
    ['valid for an hour', 'X-Amz-Expires', () => ({ expiresIn: 3600 })],
    ['old', 'expired', () => ({ signingDate: daysFromNow(-1) })],
  ])('gets 401 when %s', async (_case, reason, change) => {
    expect(await present(change())).toBe(401);
    expect(cluster.eks.refusals.at(-1)).toMatch(reason);
  });
});

describe('AWS', () => {
  test('refuses an unknown role and a wrong ExternalId', async () => {
    const role = aws.addRole('222222222222', 'Guarded', { externalId: 'right' });
    await expect(assume(`${role}Not`)).rejects.toMatchObject({ name: 'AccessDenied' });
    await expect(assume(role, 'wrong')).rejects.toMatchObject({ name: 'AccessDenied' });
    await expect(assume(role, 'right')).resolves.toHaveProperty('sessionToken');
  });

  test("pages through the clusters of the caller's account and region", async () => {
    const account = '333333333333';
    for (const name of ['a', 'b', 'c']) aws.addCluster({ account, name, tags: { team: name } });
    aws.addCluster({ account, region: 'eu-west-1', name: 'elsewhere' });
    const role = aws.addRole(account, 'Lister');
    const client = new EKSClient({ ...aws.clientConfig, credentials: await aws.credentialsFor(role) });

    const pages = [];
    for await (const page of paginateListClusters({ client }, {})) pages.push(page.clusters);
    expect(pages).toEqual([[], ['a', 'b'], ['c']]);
    expect((await client.send(new DescribeClusterCommand({ name: 'b' }))).cluster?.tags).toEqual({
      team: 'b',
    });
    expect(aws.calls.at(-1)).toMatchObject({ service: 'eks', action: 'DescribeCluster', principal: role });
  });

  test('delivers a published message once', async () => {
    const topic = await aws.createTopic('alerts');
    const MessageAttributes = { severity: { DataType: 'String', StringValue: 'high' } };
    const message = { TopicArn: topic.arn, Subject: 'Hello', Message: 'Body', MessageAttributes };
    await new SNSClient(aws.clientConfig).send(new PublishCommand(message));
    expect(await topic.takeMessages()).toEqual([
      { subject: 'Hello', body: 'Body', attributes: { severity: 'high' } },
    ]);
    expect(await topic.takeMessages()).toEqual([]);
  });

  test('fails a call before or after it takes effect', async () => {
    const bucket = await aws.createBucket('evidence');
    const s3 = new S3Client(aws.clientConfig);
    for (const [Key, afterEffect] of Object.entries({ before: false, after: true })) {
      aws.fail({ action: 'PutObject' }, { afterEffect, times: 1 });
      const put = s3.send(new PutObjectCommand({ Bucket: bucket.name, Key, Body: 'text' }));
      await expect(put).rejects.toMatchObject({ name: 'AccessDenied' });
    }
    expect(await bucket.keys()).toEqual(['after']);
    expect(String(await bucket.read('after'))).toBe('text');
  });
});

test('Node 24 and cfn-lint run', async () => {
  expect((await runNode24(['--version'])).stdout).toMatch(/^v24\./);
  expect((await runCfnLint(['--list-rules'])).stdout).toMatch('E0000');
});
