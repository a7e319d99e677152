import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { configSchema } from '../../lambda/config/config.ts';
import { eksFleet } from '../../lambda/fleet/eks-fleet.ts';
import { AUDITOR_GROUP } from '../../lambda/rules/rbac.ts';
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

const RECORDING = new URL('../../cli/demo/fleet/snapshots.json', import.meta.url);
const PRODUCTION = '111111111111';
const STAGING = '222222222222';

const FLEET = [
  { account: PRODUCTION, region: 'us-east-1', name: 'payments', stage: installKarpenterInWrongNamespace },
  { account: PRODUCTION, region: 'eu-west-1', name: 'storefront', stage: stageNeglect },
  { account: PRODUCTION, region: 'us-east-1', name: 'search', stage: stageHealthyKarpenter },
  { account: STAGING, region: 'us-east-1', name: 'staging', stage: installPolicyWebhook },
];

async function stageHealthyKarpenter(cluster: Cluster) {
  await installKarpenter(cluster, { version: '1.0.6' });
  await eventually(() => cluster.get('/apis/karpenter.sh/v1beta1/nodepools/default'));
}

async function installPolicyWebhook(cluster: Cluster) {
  const operator = await installOperator(cluster, { name: 'image-policy', namespace: 'policy-system' });
  await cluster.apply(
    validatingConfiguration('image-policy', {
      name: 'images.policy.example.com',
      failurePolicy: 'Ignore',
      clientConfig: operator.clientConfig({ path: '/validate' }),
      rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['pods'], operations: ['CREATE'] }],
    }),
  );
  return operator;
}

/** A policy webhook that was scaled to zero, and an upgrade that skipped its storage migration. */
async function stageNeglect(cluster: Cluster) {
  const policy = await installPolicyWebhook(cluster);
  await policy.setPods([]);

  const backups = { group: 'storage.example.com', kind: 'Backup' };
  const before = crd({ ...backups, versions: ['v1alpha1'] });
  await cluster.apply(before, customResource(before, { name: 'nightly' }));
  await cluster.apply(crd({ ...backups, versions: ['v1', { name: 'v1alpha1', served: false }] }));
}

const lab = await withTeardown(async (defer) => {
  const aws = await startAws();
  defer(aws.stop);
  const accessTo = (account: string) => ({ [aws.addRole(account, 'EksWebhookAuditor')]: [AUDITOR_GROUP] });
  for (const { stage, ...identity } of FLEET) {
    const cluster = await startCluster();
    defer(cluster.stop);
    await onboard(cluster);
    await stage(cluster);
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
  return { env: aws.env };
});

try {
  Object.assign(process.env, lab.env);
  const config = configSchema.parse({ accounts: [PRODUCTION, STAGING], regions: ['us-east-1', 'eu-west-1'] });
  const fleet = eksFleet(config, 'us-east-1');
  const { members, failures } = await fleet.discover();
  assert.deepEqual(failures, []);
  const snapshots = await Promise.all(members.map((member) => fleet.collect(member, Date.now() + 60_000)));
  writeFileSync(RECORDING, `${JSON.stringify(snapshots, null, 2)}\n`);
  console.log(`Recorded ${snapshots.length} clusters.`);
} finally {
  await lab.stop();
}
