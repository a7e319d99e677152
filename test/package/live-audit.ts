import assert from 'node:assert/strict';
import { installOperator, run, startCluster, validatingConfiguration } from '../lab/index.ts';
import { onboard } from '../scenarios/harness/auditor.ts';

/** Runs an installed copy of the command, given as the argument, against a real API server with one fault. */
const cluster = await startCluster();
try {
  await onboard(cluster);
  const { name, group, clientConfig } = await installOperator(cluster, {
    name: 'down',
    pods: ['crash-loop'],
  });
  await cluster.apply(validatingConfiguration(name, { group, clientConfig: clientConfig() }));
  const kubeconfig = await cluster.kubeconfigFor('auditor');
  const { code, stdout, stderr } = await run(process.argv[2], ['audit', '--kubeconfig', kubeconfig]);
  assert.equal(code, 1, stderr);
  assert.match(stdout, /webhook-no-endpoints/);
} finally {
  await cluster.stop();
}
