import { gzipSync } from 'node:zlib';
import { AWS_CLIENT_OPTIONS } from '../../../lambda/aws.ts';
import { collectFrom } from '../../../lambda/collect/kubernetes/collect-from.ts';
import { fleetAccess } from '../../../lambda/discover/access.ts';
import { checkCluster } from '../../../lambda/job/doctor/check-cluster.ts';
import { eksFleet } from '../../../lambda/job/eks-fleet.ts';
import {
  COLLECTOR_FUNCTION_PREFIX,
  collectorRequestSchema,
} from '../../../lambda/model/collector-protocol.ts';
import { shippedProducts } from '../../../lambda/products/load.ts';
import { AUDITOR_GROUP } from '../../../lambda/products/rbac.ts';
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
