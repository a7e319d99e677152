import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { resolveIntrinsics } from './resolve-intrinsics.ts';
import { synthesise, type Assembly } from './synthesise.ts';

const SYNTH_TIMEOUT_MS = 120_000;

const scratch = mkdtempSync(join(tmpdir(), 'stack-test-'));
const synthesiseWith = (config?: object) => synthesise(mkdtempSync(join(scratch, 'app-')), config);
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const statements = (stack: Assembly) =>
  stack.resources('AWS::IAM::Policy').flatMap(({ PolicyDocument }) => PolicyDocument.Statement);

describe('with no configuration and no credentials', () => {
  let stack: Assembly;
  beforeAll(async () => {
    stack = await synthesiseWith();
  }, SYNTH_TIMEOUT_MS);

  test('runs one self-contained file on Node 24 and arm64', () => {
    const deployed = stack.only('AWS::Lambda::Function');
    expect(deployed).toMatchObject({ Runtime: 'nodejs24.x', Architectures: ['arm64'] });
    expect(readdirSync(stack.bundleOf(deployed))).toEqual(['index.mjs']);
  });

  test('invokes the function every 15 minutes', () => {
    expect(stack.only('AWS::Scheduler::Schedule')).toMatchObject({
      ScheduleExpression: 'rate(15 minutes)',
      State: 'ENABLED',
      Target: { Arn: { 'Fn::GetAtt': [stack.only('AWS::Lambda::Function').id, 'Arn'] } },
    });
  });

  test('makes the member role for its own account, trusting only the function', () => {
    const member = stack.resources('AWS::IAM::Role').find(({ RoleName }) => RoleName === 'EksWebhookAuditor');
    expect(member.AssumeRolePolicyDocument.Statement).toEqual([
      expect.objectContaining({ Principal: { AWS: stack.only('AWS::Lambda::Function').Role } }),
    ]);
  });

  test('grants nothing on every resource but listing and describing clusters', () => {
    const unscoped = statements(stack).filter(({ Resource }) => [Resource].flat().includes('*'));
    expect(unscoped.flatMap(({ Action }) => Action).sort()).toEqual([
      'eks:DescribeCluster',
      'eks:ListClusters',
    ]);
  });

  test('keeps the evidence private, versioned and beyond the life of the stack', () => {
    const [bucket, state] = stack.resources('AWS::S3::Bucket');
    expect(bucket.LifecycleConfiguration.Rules[0]).toMatchObject({ ExpirationInDays: 400 });
    expect(state.LifecycleConfiguration.Rules.filter((rule) => rule.ExpirationInDays)).toMatchObject([
      { Prefix: 'work/' },
    ]);
    expect(Object.values(bucket.PublicAccessBlockConfiguration)).toEqual([true, true, true, true]);
    expect(bucket.VersioningConfiguration).toEqual({ Status: 'Enabled' });
    expect(stack.template.Resources[bucket.id].DeletionPolicy).toBe('Retain');
    expect(JSON.stringify(statements(stack))).not.toContain('s3:Delete');
  });
});

describe('with a configuration', () => {
  let stack: Assembly;
  beforeAll(async () => {
    stack = await synthesiseWith({
      accounts: ['011111111111', '222222222222'],
      roleName: 'audit/Reader',
      scheduleMinutes: 5,
      emails: ['oncall@example.com'],
    });
  }, SYNTH_TIMEOUT_MS);

  test('may assume the named role in the named accounts and no other', () => {
    const assumable = statements(stack)
      .filter(({ Action }) => Action === 'sts:AssumeRole')
      .flatMap(({ Resource }) => Resource);
    expect(resolveIntrinsics(assumable, { 'AWS::Partition': 'aws' })).toEqual([
      'arn:aws:iam::011111111111:role/audit/Reader',
      'arn:aws:iam::222222222222:role/audit/Reader',
    ]);
  });

  test('ends each run before the next is due', () => {
    expect(stack.only('AWS::Scheduler::Schedule').ScheduleExpression).toBe('rate(5 minutes)');
    expect(stack.only('AWS::Lambda::Function').Timeout).toBeLessThanOrEqual(300);
  });

  test('subscribes the addresses to the topic', () => {
    expect(stack.only('AWS::SNS::Subscription')).toMatchObject({
      Protocol: 'email',
      Endpoint: 'oncall@example.com',
      TopicArn: { Ref: stack.only('AWS::SNS::Topic').id },
    });
  });
});

test(
  'refuses a misspelt key with the nearest right one and no stack trace',
  async () => {
    const { stderr } = await synthesiseWith({ acounts: [] }).catch((error) => error);
    expect(stderr).toMatch(/config\.json.*acounts.*accounts/);
    expect(stderr).not.toMatch(/^\s+at /m);
  },
  SYNTH_TIMEOUT_MS,
);
