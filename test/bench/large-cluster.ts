import { programPath } from '../lab/host/programs.ts';
import { compactingEvery, startCluster, untilCrdsAreCompacted, type Cluster } from '../lab/index.ts';
import { onboard } from '../scenarios/harness/auditor.ts';
import { cost, dist, inTurns, show, timed, timedNode } from './measure.ts';
import { addApps, addCrds, addWebhooks, untilIdle } from './stage-large.ts';

const BASELINE =
  'crd,validatingwebhookconfigurations,mutatingwebhookconfigurations,apiservices,services,endpointslices';
/** etcd is never compacted, so that a cluster staged first is no slower for its age. */
const LARGE = { crds: 300, apps: 1_000, compactionSeconds: 0 };

export function largeCluster(wanted: (part: string) => boolean) {
  return withStaged(LARGE, async (large) => {
    if (wanted('cluster')) await againstBaseline(large, '300 CRDs, 1,000 Services, 5,000 pods');
    if (wanted('pods')) await withStaged({ ...LARGE, apps: 10_000 }, (other) => morePods(large, other));
    if (wanted('crds')) await withStaged({ ...LARGE, crds: 3_000 }, (other) => moreCrds(large, other));
  });
}

/** Once etcd is compacted past the last change to a CRD, the API server's cache no longer serves their pages. */
export function compactedCluster() {
  return withStaged({ ...LARGE, compactionSeconds: 10 }, async (cluster) => {
    await untilCrdsAreCompacted(cluster);
    await againstBaseline(cluster, 'the large cluster, etcd compacted');
  });
}

async function againstBaseline(cluster: Cluster, what: string) {
  const admin = await cluster.kubeconfigFor('admin');
  const kubectl = ['--kubeconfig', admin, '--cache-dir', `${admin}.cache`, 'get', BASELINE, '-A', '-o=json'];
  const [baseline, large] = await inTurns(11, [
    () => timed(programPath('kubectl'), kubectl),
    () => audit(cluster),
  ]);
  const share = large.seconds / baseline.seconds;
  show('kubectl baseline', `${baseline.seconds.toFixed(2)} s`);
  show(`audit: ${what}`, cost(large), {
    text: 'under 200 MB',
    isMet: large.megabytes < 200,
  });
  show('  share of the baseline', share.toFixed(2), { text: 'at most 0.28', isMet: share <= 0.28 });
  show('  requests', String(await requestsOfAnAudit(cluster)));
}

const morePods = (large: Cluster, other: Cluster) =>
  compare('ten times the Services and pods', [large, other], 21, {
    text: 'within 10%',
    isMet: (before, after) =>
      after.seconds <= before.seconds * 1.1 && after.megabytes <= before.megabytes * 1.1,
  });

const moreCrds = (large: Cluster, other: Cluster) =>
  compare('ten times the CRDs', [large, other], 5, {
    text: 'linear, under 300 MB',
    isMet: (before, after) => after.seconds <= before.seconds * 10 && after.megabytes < 300,
  });

async function compare(what: string, clusters: Cluster[], rounds: number, { text, isMet }) {
  const [before, after] = await inTurns(
    rounds,
    clusters.map((cluster) => () => audit(cluster)),
  );
  show(`audit: ${what}`, cost(after), { text, isMet: isMet(before, after) });
  show('  the large cluster, in turns with it', cost(before));
  show('  requests', String(await requestsOfAnAudit(clusters[1])));
}

async function withStaged(
  { crds, apps, compactionSeconds }: typeof LARGE,
  use: (cluster: Cluster) => Promise<void>,
) {
  const cluster = await startCluster({ apiServerFlags: compactingEvery(compactionSeconds) });
  try {
    await onboard(cluster);
    await addWebhooks(cluster, 50);
    await addApps(cluster, apps);
    await addCrds(cluster, crds);
    await untilIdle(cluster);
    await use(cluster);
  } finally {
    await cluster.stop();
  }
}

/** Exit code 0 says that the cluster was fully audited and found clean. */
async function audit(cluster: Cluster) {
  const kubeconfig = await cluster.kubeconfigFor('auditor');
  return timedNode([dist('cli/main.js'), 'audit', '--format', 'json', '--kubeconfig', kubeconfig]);
}

async function requestsOfAnAudit(cluster: Cluster) {
  const soFar = () =>
    cluster.auditLog().filter(({ userAgent }) => userAgent?.startsWith('eks-webhook-auditor')).length;
  const before = soFar();
  await audit(cluster);
  return soFar() - before;
}
