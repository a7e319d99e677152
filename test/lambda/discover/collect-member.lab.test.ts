import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { AWS_CLIENT_OPTIONS } from '../../../lambda/aws.ts';
import { collectFrom } from '../../../lambda/collect/kubernetes/collect-from.ts';
import { fleetAccess } from '../../../lambda/discover/access.ts';
import { checkCluster } from '../../../lambda/job/doctor/check-cluster.ts';
import { eksFleet } from '../../../lambda/job/eks-fleet.ts';
import {
  clusterCollectorName,
  COLLECTOR_FUNCTION_PREFIX,
  collectorRequestSchema,
} from '../../../lambda/model/collector-protocol.ts';
import { shippedProducts } from '../../../lambda/products/load.ts';
import { AUDITOR_GROUP } from '../../../lambda/products/rbac.ts';
import { TOOL_VERSION } from '../../../lambda/version.ts';
import { scratchFolder } from '../../cli/scratch-folder.ts';
import { startAwsAndCluster } from '../../lab/aws-and-cluster.ts';
import { refusingEndpoint } from '../../lab/host/network.ts';
import type { Aws, Cluster } from '../../lab/index.ts';
import { onboard } from '../../scenarios/harness/auditor.ts';
import { stagedJob } from '../job/staged-job.ts';

const account = '111111111111';
const region = 'us-east-1';
const PUBLIC_ONLY = { endpointPublicAccess: true, endpointPrivateAccess: false };
const scratch = scratchFolder();
const undo: (() => void)[] = [];
let aws: Aws;
let cluster: Cluster;
let accessEntries: Record<string, string[]>;

beforeAll(async () => {
  [aws, cluster] = await startAwsAndCluster();
  Object.assign(process.env, aws.env);
  AWS_CLIENT_OPTIONS.maxAttempts = 1;
  accessEntries = { [aws.addRole(account, 'EksWebhookAuditor')]: [AUDITOR_GROUP] };
  await onboard(cluster);
});
afterEach(() => {
  for (const end of undo.splice(0)) end();
  aws.calls.length = 0;
});
afterAll(() => Promise.all([aws?.stop(), cluster?.stop()]));

function addCluster(options: object = {}) {
  const added = aws.addCluster({ account, name: 'prod', cluster, accessEntries, ...options });
  undo.push(added.remove);
  return added;
}

function jobWith(settings: object = {}) {
  const staged = stagedJob(scratch.path, { accounts: [account], ...settings });
  staged.job.fleet = eksFleet(staged.job.config, staged.job.catalogue, region);
  return staged;
}

test('a local cluster on Outposts is signed in to by its id', async () => {
  addCluster({ localClusterId: '0a1b2c3d-1111-2222-3333-444455556666' });
  expect((await jobWith().run(1)).report?.clusters).toMatchObject([{ name: 'prod', status: 'audited' }]);
});

describe('a cluster that a collector serves', () => {
  const collectors = [{ name: 'inside', account, region }];

  /** `url` is where the collector's network takes it. */
  const deployCollector = (url: string) =>
    aws.addFunction(
      `arn:aws:lambda:${region}:${account}:function:${COLLECTOR_FUNCTION_PREFIX}inside`,
      async (event) => {
        const request = collectorRequestSchema.parse(event);
        const connection = { ...request.endpoint, url, token: async () => request.token };
        const snapshot = await collectFrom(connection, request.cluster, Date.now() + request.timeoutMs, {
          catalogue: shippedProducts(),
        });
        return { snapshot: gzipSync(JSON.stringify(snapshot)).toString('base64') };
      },
    );

  async function auditAndDoctor() {
    const { job, run } = jobWith({ collectors });
    const [result] = (await run(1)).report!.clusters;
    const [member] = (await job.fleet.discover()).members;
    const checkup = await checkCluster(fleetAccess(job.config, region), job.catalogue, member);
    const isInvoked = aws.calls.some(({ service }) => service === 'lambda');
    return { result, checkup, isInvoked };
  }

  test('is read by the hub when its endpoint is only public', async () => {
    addCluster({ endpointAccess: PUBLIC_ONLY });
    deployCollector(refusingEndpoint());
    const { result, checkup, isInvoked } = await auditAndDoctor();
    expect([result.status, isInvoked]).toEqual(['audited', false]);
    expect(checkup).toEqual({ kind: 'cluster', id: result.id });
  });

  const fenced = () =>
    addCluster({
      endpoint: refusingEndpoint(),
      endpointAccess: { ...PUBLIC_ONLY, publicAccessCidrs: ['192.0.2.0/24'] },
    });

  test('is still read by the collector when the public endpoint admits only that', async () => {
    fenced();
    deployCollector(cluster.url);
    const { result, checkup } = await auditAndDoctor();
    expect([result.status, checkup.collector, checkup.failure]).toEqual(['audited', 'inside', undefined]);
  });

  test('has its CIDR ranges blamed, and no security group, when neither gets through', async () => {
    fenced();
    deployCollector(refusingEndpoint());
    const { result, checkup } = await auditAndDoctor();
    expect(result.findings).toMatchObject([{ cause: expect.stringContaining('CIDR') }]);
    expect(checkup.failure?.cause).toBe(result.findings[0].cause);
  });
});

describe('a collector that registers itself', () => {
  const VPC = 'vpc-0123456789abcdef0';
  const OWN = clusterCollectorName({ region, name: 'prod' });
  const PRIVATE = { endpointPublicAccess: false };
  const addPrivate = (options = {}) =>
    addCluster({ endpoint: refusingEndpoint(), endpointAccess: PRIVATE, ...options });
  const callsOf = (action: string) => aws.calls.filter((call) => call.action === action);

  function register(
    name: string,
    { url = cluster.url, release = TOOL_VERSION, at = `${region}:${account}`, answer = undefined } = {},
  ) {
    const arn = `arn:aws:lambda:${at}:function:${COLLECTOR_FUNCTION_PREFIX}${name}`;
    undo.push(
      aws.addFunction(arn, async (event) => {
        if (answer) return answer;
        const request = collectorRequestSchema.parse(event);
        const connection = { ...request.endpoint, url, token: async () => request.token };
        const snapshot = await collectFrom(connection, request.cluster, Date.now() + request.timeoutMs, {
          catalogue: shippedProducts(),
        });
        return { snapshot: gzipSync(JSON.stringify(snapshot)).toString('base64'), release };
      }),
    );
  }

  async function doctor(settings = {}) {
    const { job } = jobWith(settings);
    const [member] = (await job.fleet.discover()).members;
    return checkCluster(fleetAccess(job.config, region), job.catalogue, member);
  }
  const aboutCollectors = ({ hints = [] }) => hints.filter((hint) => hint.includes('collector'));

  test('has a name that fits Lambda, and that differs by region and by the end of a long name', () => {
    const names = [
      { region, name: 'a'.repeat(100) },
      { region, name: `${'a'.repeat(99)}b` },
      { region: 'eu-west-1', name: 'a'.repeat(100) },
    ].map((place) => COLLECTOR_FUNCTION_PREFIX + clusterCollectorName(place));
    expect([...new Set(names)].map(({ length }) => length)).toEqual([64, 64, 64]);
  });

  test.each([OWN, VPC])('as %s is used from the next run on, with no change to the hub', async (name) => {
    const { arn } = addPrivate();
    const { run } = jobWith();
    expect((await run(1)).events).toEqual([`trigger new ${arn}`]);
    register(name);
    expect((await run(2)).report?.clusters).toMatchObject([{ status: 'audited' }]);
    const checkup = await doctor();
    expect([checkup.collector, checkup.failure, aboutCollectors(checkup)]).toEqual([name, undefined, []]);
  });

  test("for the cluster comes before the VPC's, and before a listed one", async () => {
    addPrivate();
    for (const name of [OWN, VPC, 'listed']) register(name);
    expect((await doctor({ collectors: [{ name: 'listed', account, region }] })).collector).toBe(OWN);
  });

  test('in another account or region gets no token', async () => {
    addPrivate();
    aws.addRole('222222222222', 'EksWebhookAuditor');
    for (const at of [`${region}:222222222222`, `eu-west-1:${account}`])
      for (const name of [OWN, VPC]) register(name, { at });
    const { report } = await jobWith({
      accounts: [account, '222222222222'],
      regions: [region, 'eu-west-1'],
    }).run(1);
    expect(report?.clusters[0].findings).toMatchObject([{ cause: expect.stringContaining('is private') }]);
    expect(callsOf('Invoke')).toEqual([]);
    expect(callsOf('InvokeDryRun').map(({ account, body }) => [account, body.length])).toEqual([
      [account, 0],
      [account, 0],
    ]);
  });

  test('is looked for once for each VPC, and not for a cluster that is open to all', async () => {
    addPrivate();
    addPrivate({ name: 'second' });
    addCluster({ name: 'open' });
    await jobWith().job.fleet.discover();
    expect(callsOf('InvokeDryRun')).toHaveLength(3);
  });

  test('with no path does not cut off a cluster that the hub or a listed collector reaches', async () => {
    const { description } = addCluster({ endpointAccess: PRIVATE });
    register(VPC, { url: refusingEndpoint() });
    expect((await jobWith().run(1)).report?.clusters).toMatchObject([{ status: 'audited' }]);

    description.endpoint = refusingEndpoint();
    expect((await doctor()).failure?.cause).toContain(`The collector ${VPC} has no network path`);
    register('listed');
    const checkup = await doctor({ collectors: [{ name: 'listed', account, region }] });
    expect([checkup.collector, checkup.failure]).toEqual(['listed', undefined]);
  });

  describe('when the look-up fails', () => {
    const failLookups = () => undo.push(aws.fail({ action: 'InvokeDryRun' }));

    test('still serves the cluster that it served before', async () => {
      addPrivate();
      register(OWN);
      const { run } = jobWith();
      await run(1);
      failLookups();
      expect(await run(2)).toMatchObject({ report: { clusters: [{ status: 'audited' }] }, events: [] });
    });

    test('is not said to be missing, and the open finding is not announced again', async () => {
      addPrivate();
      const { run } = jobWith();
      await run(1);
      failLookups();
      const { report, events } = await run(2);
      const [{ cause }] = report!.clusters[0].findings;
      expect([cause, events]).toEqual([
        expect.stringContaining('could not find out whether it has a collector'),
        [],
      ]);
      expect((await doctor()).failure?.cause).toBe(cause);
    });

    test('a cluster that the hub reaches gets a hint and no alert', async () => {
      addCluster({ endpointAccess: PRIVATE });
      failLookups();
      expect(await jobWith().run(1)).toMatchObject({
        report: { clusters: [{ status: 'audited' }] },
        events: [],
      });
      const checkup = await doctor();
      expect([checkup.failure, aboutCollectors(checkup)]).toEqual([
        undefined,
        [expect.stringContaining('lambda:InvokeFunction')],
      ]);
    });
  });

  test.each([
    ['0.0.9', [expect.stringContaining('behind: it is release 0.0.9')]],
    ['99.0.0', []],
  ])('of release %s is judged against the hub', async (release, hints) => {
    addPrivate();
    register(OWN, { release });
    expect(aboutCollectors(await doctor())).toEqual(hints);
  });

  test('from the first release raises no alert on a healthy cluster, and doctor says what it lacks', async () => {
    addPrivate();
    // What the collector of the first release answered for a healthy Karpenter.
    const snapshot = readFileSync('test/formats/collector-v1/healthy.json.gz', 'base64');
    register(VPC, { answer: { snapshot } });
    expect(await jobWith().run(1)).toMatchObject({
      report: { clusters: [{ status: 'audited' }] },
      events: [],
      mails: [],
    });
    const checkup = await doctor();
    expect([checkup.failure, aboutCollectors(checkup)]).toEqual([
      undefined,
      [expect.stringContaining('first release')],
    ]);
  });
});

describe('between DescribeCluster and the read', () => {
  function runWith(change: () => void) {
    const { job, run } = jobWith();
    const { discover } = job.fleet;
    job.fleet.discover = () => discover().finally(change);
    return run(1);
  }
  const leftOut = { report: { clusters: [], ledger: { open: [] } }, mails: [], events: [] };

  test('a cluster that is deleted is left out', async () => {
    expect(await runWith(addCluster({ endpoint: refusingEndpoint() }).remove)).toMatchObject(leftOut);
  });

  test.each(['DELETING', 'CREATING'])(
    'one that turns %s and refuses the role is left out',
    async (status) => {
      const { description } = addCluster({ accessEntries: {} });
      expect(await runWith(() => (description.status = status))).toMatchObject(leftOut);
    },
  );

  test.each([
    ['EKS still has it', () => undefined],
    ['EKS does not say', () => undo.push(aws.fail({ action: 'DescribeCluster' }))],
  ])('one that stops answering alerts when %s', async (_, change) => {
    const { arn } = addCluster({ endpoint: refusingEndpoint() });
    expect((await runWith(change)).events).toEqual([`trigger new ${arn}`]);
  });
});
