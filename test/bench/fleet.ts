import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installOperator, startAwsAndCluster, validatingConfiguration, type Aws } from '../lab/index.ts';
import { installKarpenter } from '../lab/stage/karpenter.ts';
import { onboard } from '../scenarios/harness/auditor.ts';
import { cost, dist, show, timedNode } from './measure.ts';
import { startReplay } from './replay.ts';
import { addWebhooks } from './stage-large.ts';

const CLUSTERS_IN_AN_ACCOUNT = 20;

export async function fleet() {
  const [aws, cluster] = await startAwsAndCluster();
  const replay = await startReplay(cluster);
  try {
    await Promise.all([
      onboard(cluster),
      addWebhooks(cluster, 6),
      installKarpenter(cluster, { version: '1.0.6' }),
    ]);
    // One fault in every cluster, so that a first run has to read each of them twice.
    const { name, group, clientConfig } = await installOperator(cluster, {
      name: 'down',
      pods: ['crash-loop'],
    });
    await cluster.apply(validatingConfiguration(name, { group, clientConfig: clientConfig() }));

    const accounts = Array.from({ length: 1_000 / CLUSTERS_IN_AN_ACCOUNT }, (_, index) =>
      String(1e11 + index),
    );
    for (const account of accounts) {
      aws.addRole(account, 'EksWebhookAuditor');
      for (let index = 0; index < CLUSTERS_IN_AN_ACCOUNT; index++) {
        aws.addCluster({
          account,
          name: `cluster-${index}`,
          endpoint: replay.endpoint,
          describe: { certificateAuthority: { data: replay.caData } },
        });
      }
    }

    await (
      await runner(aws, accounts.slice(0, 1))
    )();
    const hundred = await (await runner(aws, accounts.slice(0, 100 / CLUSTERS_IN_AN_ACCOUNT)))();
    const runThousand = await runner(aws, accounts);
    const [first, second] = [await runThousand(), await runThousand()];
    const target = ({ seconds, megabytes }) => ({
      text: '120 s and 512 MB',
      isMet: seconds <= 120 && megabytes <= 512,
    });
    show('run: 100 clusters, first run', cost(hundred));
    show('run: 1,000 clusters, first run', cost(first), target(first));
    show(
      '  for each cluster',
      `${first.seconds.toFixed(0)} ms against ${(hundred.seconds * 10).toFixed(0)} ms`,
      {
        text: 'no worse than at 100',
        isMet: first.seconds <= hundred.seconds * 10,
      },
    );
    show('run: 1,000 clusters, second run', cost(second), target(second));
  } finally {
    await Promise.all([replay.close(), aws.stop(), cluster.stop()]);
  }
}

async function runner(aws: Aws, accounts: string[]) {
  const folder = mkdtempSync(join(process.env.LAB_SCRATCH!, 'fleet-'));
  const topic = await aws.createTopic(`alerts-${accounts.length}`);
  writeFileSync(
    join(folder, 'config.json'),
    JSON.stringify({ accounts, regions: ['us-east-1'], store: folder, topicArn: topic.arn }),
  );
  return async () => {
    const measured = await timedNode([dist('cli/main.js'), 'run', '--config', join(folder, 'config.json')], {
      env: aws.env,
    });
    // A run that could not reach its clusters would be quick too.
    const { ledger } = JSON.parse(readFileSync(join(folder, 'state/state.json'), 'utf8'));
    const withRule = (pattern: RegExp) => ledger.open.filter(({ rule }) => pattern.test(rule)).length;
    assert.deepEqual(
      [withRule(/no-endpoints/), withRule(/^cluster-/)],
      [accounts.length * CLUSTERS_IN_AN_ACCOUNT, 0],
    );
    return measured;
  };
}
