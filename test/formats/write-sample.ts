// Usage: npx tsx test/formats/write-sample.ts test/formats/v1
// The sample of a released format is never written again. A new format gets a new folder.
import { rejects } from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runJob } from '../../lambda/job/run.ts';
import { folderStore } from '../../lambda/store/folder-store.ts';
import { buildSnapshot, deployment, failedProbe, type Changes } from '../lambda/evaluate/build-snapshot.ts';
import { clusterNamed, jobOver, localSigner } from '../lambda/evidence/verify/write-runs.ts';
import { SETTINGS, STARTS } from './sample.ts';

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Name the folder to write, such as test/formats/v1');
const remove = (name: string) => rmSync(join(folder, name), { recursive: true, force: true });
['runs', 'state'].forEach(remove);

// Alerts quote the report's location, which must not be a path of this machine.
const store = { ...folderStore(folder), locate: (key: string) => `s3://sample-evidence/${key}` };
const { signer, pem } = localSigner();
const GONE: Changes = { service: null, workloads: [deployment(2)] };

function job(startedAt: Date, clusters: Record<string, Changes>) {
  const snapshots = Object.entries(clusters).map(([name, changes]) =>
    buildSnapshot({
      ...changes,
      snapshot: { cluster: clusterNamed(name), collectedAt: startedAt.toISOString() },
    }),
  );
  return { ...jobOver(store, snapshots, SETTINGS), signer };
}

await runJob(job(STARTS[0], { prod: GONE, staging: GONE, batch: GONE }), STARTS[0]);
// One fault stays, one is suppressed, one heals and one is new. The alert stays in the outbox.
const second = job(STARTS[1], {
  prod: GONE,
  staging: GONE,
  batch: { webhooks: [{ failurePolicy: 'Ignore' }] },
  data: { ...GONE, caller: 'conversion', probe: failedProbe('service "hook" not found') },
});
await rejects(runJob({ ...second, publish: () => Promise.reject(new Error('down')) }, STARTS[1]), /not sent/);

remove('work');
writeFileSync(join(folder, 'public-key.pem'), pem);
