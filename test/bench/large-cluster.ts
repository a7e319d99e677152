import { programPath } from '../lab/host/programs.ts';
import { startCluster, type Cluster } from '../lab/index.ts';
import { onboard } from '../scenarios/harness/auditor.ts';
import { cost, dist, repeated, show, timed, timedNode } from './measure.ts';
import { addApps, addCrds, addWebhooks, untilIdle } from './stage-large.ts';

const BASELINE =
  'crd,validatingwebhookconfigurations,mutatingwebhookconfigurations,apiservices,services,endpointslices';

export async function largeCluster(wanted: (part: string) => boolean) {
  const cluster = await startCluster();
  try {
    await onboard(cluster);
    await addWebhooks(cluster, 50);
    await addApps(cluster, 0, 1_000);
    await addCrds(cluster, 0, 300);
    const large = await audit(cluster, 9);

    const admin = await cluster.kubeconfigFor('admin');
    const kubectl = [
      '--kubeconfig',
      admin,
      '--cache-dir',
      `${admin}.cache`,
      'get',
      BASELINE,
      '-A',
      '-o',
      'json',
    ];
    const baseline = await repeated(5, () => timed(programPath('kubectl'), kubectl));
    const share = large.seconds / baseline.seconds;
    show('kubectl baseline', `${baseline.seconds.toFixed(2)} s`);
    show('audit: 300 CRDs, 1,000 Services, 5,000 pods', cost(large), {
      text: 'under 200 MB',
      isMet: large.megabytes < 200,
    });
    show('  share of the baseline', share.toFixed(2), { text: 'at most 0.28', isMet: share <= 0.28 });
    show('  requests', String(large.requests));

    if (wanted('pods')) {
      await addApps(cluster, 1_000, 10_000);
      const crowded = await audit(cluster, 9);
      const isMet = crowded.seconds <= large.seconds * 1.1 && crowded.megabytes <= large.megabytes * 1.1;
      show('audit: ten times the Services and pods', cost(crowded), { text: 'within 10%', isMet });
      show('  requests', String(crowded.requests));
    }
    if (wanted('crds')) {
      await addCrds(cluster, 300, 3_000);
      const huge = await audit(cluster, 3);
      const isMet = huge.seconds <= large.seconds * 10 && huge.megabytes < 300;
      show('audit: ten times the CRDs', cost(huge), { text: 'linear, under 300 MB', isMet });
    }
  } finally {
    await cluster.stop();
  }
}

/** Exit code 0 says that the cluster was fully audited and found clean. */
async function audit(cluster: Cluster, times: number) {
  await untilIdle(cluster);
  const args = [
    dist('cli/main.js'),
    'audit',
    '--format',
    'json',
    '--kubeconfig',
    await cluster.kubeconfigFor('auditor'),
  ];
  const requests = () =>
    cluster.auditLog().filter(({ userAgent }) => userAgent?.startsWith('eks-webhook-auditor')).length;
  const before = requests();
  const measured = await repeated(times, () => timedNode(args));
  return { ...measured, requests: Math.round((requests() - before) / (times + 1)) };
}
