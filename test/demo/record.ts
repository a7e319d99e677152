import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { configSchema } from '../../lambda/config/config.ts';
import { eksFleet } from '../../lambda/job/eks-fleet.ts';
import type { Snapshot } from '../../lambda/model/snapshot/snapshot.ts';
import { shippedProducts } from '../../lambda/products/load.ts';
import { AUDITOR_GROUP } from '../../lambda/products/rbac.ts';
import { withTeardown } from '../lab/host/teardown.ts';
import {
  crd,
  customResource,
  eventually,
  installOperator,
  startAws,
  startCluster,
  startSilentEndpoint,
  validatingConfiguration,
  type Cluster,
} from '../lab/index.ts';
import { installKarpenter, installKarpenterInWrongNamespace } from '../lab/stage/karpenter.ts';
import { onboard } from '../scenarios/harness/auditor.ts';

const RECORDING = new URL('../../cli/demo/fleet/runs.json', import.meta.url);
const PRODUCTION = '111111111111';
const STAGING = '222222222222';

const FLEET = [
  { account: PRODUCTION, region: 'us-east-1', name: 'payments', stage: stageWrongNamespace },
  { account: PRODUCTION, region: 'eu-west-1', name: 'storefront', stage: stageNeglect },
  { account: PRODUCTION, region: 'us-east-1', name: 'search', stage: stageHealthyKarpenter },
  { account: STAGING, region: 'us-east-1', name: 'staging', stage: stagePolicyRollout },
];

/** What happens to a cluster between the two runs. */
type Change = () => Promise<unknown>;

async function stageHealthyKarpenter(cluster: Cluster) {
  await installKarpenter(cluster, { version: '1.8.0' });
  await eventually(() => cluster.get('/apis/karpenter.sh/v1/nodepools/default'));
}

async function installPolicyWebhook(cluster: Cluster) {
  const operator = await installOperator(cluster, { name: 'image-policy', namespace: 'policy-system' });
  const register = (failurePolicy: string) =>
    cluster.apply(
      validatingConfiguration('image-policy', {
        name: 'images.policy.example.com',
        failurePolicy,
        namespaceSelector: { matchLabels: { 'policy.example.com/images': 'checked' } },
        clientConfig: operator.clientConfig({ path: '/validate' }),
        rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['pods'], operations: ['CREATE'] }],
      }),
    );
  await register('Ignore');
  return { ...operator, register };
}

/** A healthy policy webhook, whose next release turns on enforcement and does not start. */
async function stagePolicyRollout(cluster: Cluster): Promise<Change> {
  const policy = await installPolicyWebhook(cluster);
  return async () => {
    await policy.register('Fail');
    await policy.setPods(['crash-loop']);
  };
}

async function stageWrongNamespace(cluster: Cluster) {
  await installKarpenterInWrongNamespace(cluster);
}

/** A policy webhook scaled to zero and later put right, and an upgrade that skipped its storage migration. */
async function stageNeglect(cluster: Cluster): Promise<Change> {
  const policy = await installPolicyWebhook(cluster);
  await policy.setPods([]);

  const backups = { group: 'storage.example.com', kind: 'Backup' };
  const before = crd({ ...backups, versions: ['v1alpha1'] });
  await cluster.apply(before, customResource(before, { name: 'nightly' }));
  await cluster.apply(crd({ ...backups, versions: ['v1', { name: 'v1alpha1', served: false }] }));
  return () => policy.setPods(['ready']);
}

const lab = await withTeardown(async (defer) => {
  const aws = await startAws();
  defer(aws.stop);
  const accessTo = (account: string) => ({ [aws.addRole(account, 'EksWebhookAuditor')]: [AUDITOR_GROUP] });
  const changes: Change[] = [];
  for (const { stage, ...identity } of FLEET) {
    const cluster = await startCluster();
    defer(cluster.stop);
    await onboard(cluster);
    const change = await stage(cluster);
    if (change) changes.push(change);
    aws.addCluster({ ...identity, cluster, accessEntries: accessTo(identity.account) });
  }

  const silent = await startSilentEndpoint();
  defer(silent.stop);
  aws.addCluster({
    account: STAGING,
    region: 'eu-west-1',
    name: 'data-lake',
    endpoint: silent.url,
    endpointAccess: { endpointPublicAccess: false, endpointPrivateAccess: true },
  });
  return { env: aws.env, changes };
});

try {
  Object.assign(process.env, lab.env);
  const config = configSchema.parse({ accounts: [PRODUCTION, STAGING], regions: ['us-east-1', 'eu-west-1'] });
  const fleet = eksFleet(config, shippedProducts(), 'us-east-1');
  const { members, failures } = await fleet.discover();
  assert.deepEqual(failures, []);
  const collect = (earlier: Snapshot[]) =>
    Promise.all(members.map((member, index) => fleet.collect(member, Date.now() + 60_000, earlier[index])));
  const before = await collect([]);
  for (const change of lab.changes) await change();
  const after = await collect(before);
  writeFileSync(RECORDING, `${JSON.stringify({ before, after }, null, 2)}\n`);
  console.log(`Recorded ${members.length} clusters, twice.`);
} finally {
  await lab.stop();
}
