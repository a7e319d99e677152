import * as organizations from '@aws-sdk/client-organizations';
import { STSClient } from '@aws-sdk/client-sts';
import { AWS_CLIENT_OPTIONS } from '../../../lambda/aws.ts';
import { configSchema } from '../../../lambda/config/config.ts';
import { fleetAccess } from '../../../lambda/discover/access.ts';
import { discoverClusters } from '../../../lambda/discover/discover.ts';
import { roleSessions } from '../../../lambda/discover/roles.ts';
import { eksToken } from '../../../lambda/discover/token.ts';
import { scopeFinding } from '../../../lambda/evaluate/rules/reach/scope-unreachable.ts';
import type { Discovery } from '../../../lambda/model/fleet.ts';
import { errorReply } from '../../lab/aws/calls.ts';
import type { CallMatch, Interceptor } from '../../lab/aws/interceptors.ts';
import { HOME_ACCOUNT } from '../../lab/aws/sts.ts';
import { jsonReply } from '../../lab/host/http.ts';
import { startAws, type Aws } from '../../lab/index.ts';

const ROLE = 'EksWebhookAuditor';
const A = '111111111111';
const B = '222222222222';
const BY_POLICY = 'not authorized, with an explicit deny in a service control policy';

let aws: Aws;
const undo: (() => void)[] = [];

const intercept = (match: CallMatch, answer: Interceptor) => undo.push(aws.intercept(match, answer));
const refuse = (match: CallMatch, code: string, message?: string) =>
  intercept(match, (call) => errorReply(call, 400, code, message));
const callsTo = (action: string) => aws.calls.filter((call) => call.action === action);
const names = ({ members }: Discovery) => members.map(({ cluster }) => cluster.name).sort();
const causes = ({ failures }: Discovery) => failures.map((failure) => scopeFinding(failure).cause);

function discover(config: object, { region = 'us-east-1', deadline = Date.now() + 15_000 } = {}) {
  return discoverClusters(fleetAccess(configSchema.parse(config), region), deadline);
}

function populate(account: string, name: string) {
  aws.addRole(account, ROLE);
  aws.addCluster({ account, name });
}

beforeAll(async () => {
  aws = await startAws();
  Object.assign(process.env, aws.env);
  AWS_CLIENT_OPTIONS.maxAttempts = 2;
  populate(HOME_ACCOUNT, 'home');
  populate(A, 'a');
  aws.addCluster({ account: A, region: 'af-south-1', name: 'a-opt-in' });
  aws.addRole(B, ROLE);
  aws.addCluster({ account: B, name: 'prod-1', tags: { env: 'prod' } });
  aws.addCluster({ account: B, name: 'prod-2', tags: { env: 'staging' } });
  aws.addCluster({ account: B, name: 'dev' });
  aws.addCluster({ account: B, name: 'prod-old', tags: { env: 'prod' }, status: 'DELETING' });
});
afterEach(() => {
  for (const end of undo.splice(0)) end();
  aws.calls.length = 0;
});
afterAll(() => aws.stop());

describe('accounts', () => {
  const ids: Record<string, string> = {};

  beforeAll(async () => {
    const client = new organizations.Organizations({ ...aws.clientConfig, endpoint: aws.motoUrl });
    await client.createOrganization({ FeatureSet: 'ALL' });
    const root = (await client.listRoots({})).Roots![0].Id!;
    let parent = root;
    for (const Name of ['upper', 'lower']) {
      parent = (await client.createOrganizationalUnit({ ParentId: parent, Name })).OrganizationalUnit!.Id!;
      const created = await client.createAccount({ AccountName: Name, Email: `${Name}@example.com` });
      const AccountId = created.CreateAccountStatus!.AccountId!;
      await client.moveAccount({ AccountId, SourceParentId: root, DestinationParentId: parent });
      Object.assign(ids, { [Name]: AccountId, [`${Name}Unit`]: parent });
      populate(AccountId, Name);
    }
  });

  test("with none configured, the caller's own", async () => {
    expect(names(await discover({}))).toEqual(['home']);
  });

  test('the Organization adds to those listed, less its exclusions', async () => {
    const found = await discover({ accounts: [A], organization: { excludeAccounts: [ids.upper] } });
    expect(names(found)).toEqual(['a', 'home', 'lower']);
    expect(found.excluded).toEqual([{ id: ids.upper, reason: 'it is in organization.excludeAccounts' }]);
  });

  test('a unit brings all below it, asked as the configured role', async () => {
    const roleArn = aws.addRole(HOME_ACCOUNT, 'Lister');
    const found = await discover({ organization: { units: [ids.upperUnit], roleArn } });
    expect(names(found)).toEqual(['lower', 'upper']);
    expect(callsTo('ListAccountsForParent').map(({ principal }) => principal)).toEqual([roleArn, roleArn]);
  });

  test('an empty page is not the end, and State decides over Status', async () => {
    const Accounts = [
      { Id: A, State: 'ACTIVE' },
      { Id: B, State: 'SUSPENDED', Status: 'ACTIVE' },
    ];
    intercept({ action: 'ListAccounts' }, ({ body }) =>
      jsonReply(body.includes('NextToken') ? { Accounts } : { Accounts: [], NextToken: 'more' }),
    );
    const found = await discover({ organization: true });
    expect(names(found)).toEqual(['a']);
    expect(found.excluded).toEqual([{ id: B, reason: "the account's state is SUSPENDED" }]);
  });

  test.each([
    ['AccessDeniedException', 'may not list the Organization'],
    ['AWSOrganizationsNotInUseException', 'not in an Organization'],
    ['ParentNotFoundException', 'unit is not in'],
  ])('%s from Organizations is a finding, and listed accounts are audited', async (code, cause) => {
    refuse({ service: 'organizations' }, code);
    const found = await discover({ accounts: [A], organization: { units: [ids.upperUnit] } });
    expect([names(found), found.organizationListed]).toEqual([['a'], false]);
    expect(causes(found)).toEqual([expect.stringContaining(cause)]);
  });

  test('a listing role that cannot be assumed is named as the cause', async () => {
    const found = await discover({ organization: { roleArn: `arn:aws:iam::${A}:role/Missing` } });
    expect(causes(found)).toEqual(['The role that lists the Organization cannot be assumed.']);
  });
});

describe('regions', () => {
  const all = { accounts: [A], regions: 'all' };
  const enableRegions = () =>
    intercept({ service: 'account' }, ({ body }) => {
      const { NextToken, RegionOptStatusContains: wanted, AccountId } = JSON.parse(body.toString());
      if (NextToken === undefined) return jsonReply({ Regions: [], NextToken: 'more' });
      const regions = [
        { RegionName: 'us-east-1', RegionOptStatus: 'ENABLED_BY_DEFAULT' },
        { RegionName: 'af-south-1', RegionOptStatus: 'ENABLED' },
        { RegionName: 'ap-east-1', RegionOptStatus: 'DISABLED' },
      ];
      return jsonReply({
        Regions: regions.filter((each) => !AccountId && wanted.includes(each.RegionOptStatus)),
      });
    });

  test('all that are enabled, asked as the member role, with one session made at home', async () => {
    enableRegions();
    const found = await discover(all);
    expect([names(found), found.listed.length]).toEqual([['a', 'a-opt-in'], 2]);
    expect(aws.calls.find(({ service }) => service === 'account')?.account).toBe(A);
    expect(callsTo('AssumeRole').map(({ region }) => region)).toEqual(['us-east-1']);
  });

  test('an account whose regions cannot be listed fails as a whole', async () => {
    refuse({ service: 'account' }, 'AccessDeniedException');
    expect(causes(await discover(all))).toEqual(["The auditor's role may not list the account's regions."]);
  });

  test.each([BY_POLICY, 'not authorized to perform: eks:ListClusters with an explicit deny'])(
    'a region denied by policy is an exclusion with all, and a finding by name: %s',
    async (message) => {
      enableRegions();
      refuse({ region: 'af-south-1' }, 'AccessDeniedException', message);
      expect(await discover(all)).toMatchObject({
        failures: [],
        denied: [{ account: A, region: 'af-south-1' }],
        excluded: [{ id: `${A}/af-south-1` }],
      });
      expect(causes(await discover({ ...all, regions: ['af-south-1'] }))).toEqual([
        expect.stringContaining('policy'),
      ]);
    },
  );

  test("a denial in the role's own policy is a finding even with all", async () => {
    enableRegions();
    refuse(
      { region: 'af-south-1' },
      'AccessDeniedException',
      'with an explicit deny in an identity-based policy',
    );
    expect(causes(await discover(all))).toEqual(["The auditor's role may not list EKS clusters."]);
  });

  test('a policy that denies every region is a finding even with all', async () => {
    enableRegions();
    refuse({ service: 'eks' }, 'AccessDeniedException', BY_POLICY);
    expect(causes(await discover(all))).toEqual([expect.stringContaining('policy')]);
  });

  test('a region that is not enabled, and one of another partition, each get their cause', async () => {
    refuse({ region: 'ap-east-1' }, 'UnrecognizedClientException');
    const found = await discover({ accounts: [A], regions: ['ap-east-1', 'cn-north-1', 'us-east-1'] });
    expect(causes(found)).toEqual([
      expect.stringContaining('not enabled'),
      expect.stringContaining('partition'),
    ]);
    expect(aws.calls.map(({ region }) => region)).not.toContain('cn-north-1');
  });

  test.each([
    ['cn-north-1', 'aws-cn', 'sts.cn-north-1.amazonaws.com.cn'],
    ['us-gov-west-1', 'aws-us-gov', 'sts.us-gov-west-1.amazonaws.com'],
  ])('at home in %s, ARNs are of %s and tokens name %s', async (region, partition, host) => {
    const { arn } = aws.addCluster({ account: A, region, name: 'far' });
    // The lab's roles are all in the aws partition.
    intercept({ action: 'AssumeRole' }, (call, proceed) => {
      call.params.RoleArn = call.params.RoleArn.replace(`arn:${partition}:`, 'arn:aws:');
      return proceed();
    });
    expect((await discover({ accounts: [A] }, { region })).members).toMatchObject([
      { cluster: { id: arn, roleArn: `arn:${partition}:iam::${A}:role/${ROLE}` } },
    ]);
    const token = await eksToken('far', region, aws.clientConfig.credentials);
    expect(new URL(Buffer.from(token.split('.')[1], 'base64url').toString()).host).toBe(host);
  });
});

describe('clusters', () => {
  test.each([
    [{ include: { names: ['prod-*'] } }, ['prod-1', 'prod-2'], 3],
    [{ include: { tags: { env: 'prod' } } }, ['prod-1'], 4],
    [{ exclude: { names: ['prod-*'] } }, ['dev'], 1],
    [{ exclude: { names: ['prod-*'], tags: { env: 'stag*' } } }, ['dev', 'prod-1'], 4],
    [{ exclude: { tags: {} } }, ['dev', 'prod-1', 'prod-2'], 4],
  ])('%j leaves %j, and describes %i', async (clusters, kept, described) => {
    const found = await discover({ accounts: [B], clusters });
    expect([names(found), found.excluded.length]).toEqual([kept, 4 - kept.length]);
    expect(callsTo('DescribeCluster')).toHaveLength(described);
  });

  test('a tag filter does not hide a cluster that cannot be described', async () => {
    refuse({ action: 'DescribeCluster' }, 'AccessDeniedException');
    const found = await discover({ accounts: [A], clusters: { include: { tags: { env: 'prod' } } } });
    expect(found.members).toMatchObject([{ unreachable: { reason: 'not-described' } }]);
  });
});

describe('time', () => {
  test('throttling is retried, and is a finding once it outlasts the retries', async () => {
    undo.push(
      aws.fail({ service: 'eks', account: A }, { status: 429, code: 'ThrottlingException', times: 1 }),
    );
    refuse({ service: 'eks', account: B }, 'ThrottlingException');
    const found = await discover({ accounts: [A, B] });
    expect([names(found), causes(found)]).toEqual([['a'], [expect.stringContaining('throttled')]]);
  });

  test('a region that hangs holds up no other, and is not listed at the deadline', async () => {
    const accounts = Array.from({ length: 10 }, (_, index) => `30000000000${index}`);
    for (const account of accounts) aws.addRole(account, ROLE);
    intercept(
      { region: 'eu-west-1' },
      (call) => new Promise((resolve) => undo.push(() => resolve(errorReply(call, 400, 'Late')))),
    );
    const deadline = Date.now() + 3_000;
    const found = await discover({ accounts, regions: ['eu-west-1', 'us-east-1'] }, { deadline });
    expect(found.listed).toHaveLength(10);
    expect(causes(found)).toEqual(accounts.map(() => 'Discovery ran out of time.'));
    expect(aws.calls.filter(({ region }) => region === 'eu-west-1')).toHaveLength(8);
  });

  test('a session that is about to expire is renewed once, and a fresh one is kept', async () => {
    const assumeRole = roleSessions(new STSClient(aws.clientConfig), undefined);
    const roleArn = aws.addRole(A, ROLE);
    const soon = new Date(Date.now() + 60_000).toISOString();
    intercept({ action: 'AssumeRole' }, async (_, proceed) => {
      const { status, body } = await proceed();
      return { status, body: String(body).replace(/(?<=<Expiration>)[^<]+/, soon) };
    });
    const first = await assumeRole(roleArn);
    undo.pop()!();
    const [second, third] = await Promise.all([assumeRole(roleArn), assumeRole(roleArn)]);
    expect(second.accessKeyId).not.toBe(first.accessKeyId);
    expect([third, await assumeRole(roleArn)]).toEqual([second, second]);
    expect(callsTo('AssumeRole')).toHaveLength(2);
  });
});
