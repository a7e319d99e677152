import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stateSchema } from '../../lambda/model/state.ts';
import { folderStore } from '../../lambda/store/folder-store.ts';
import { runIdAt, STATE_KEY } from '../../lambda/evidence/layout.ts';
import { manifestSchema, signatureSchema } from '../../lambda/model/manifest.ts';
import { runReportSchema } from '../../lambda/model/run-report.ts';
import { parseStored } from '../../lambda/store/store.ts';
import { readTextFile } from '../../lambda/input/text-file.ts';
import { runJob } from '../../lambda/job/run.ts';
import type { Message } from '../../lambda/model/message.ts';
import { snapshotSchema } from '../../lambda/model/snapshot/snapshot.ts';
import { auditAsJson, runCli } from '../cli/run-cli.ts';
import { scratchFolder } from '../cli/scratch-folder.ts';
import { jobOver } from '../lambda/evidence/verify/write-runs.ts';
import { SETTINGS, STARTS } from './sample.ts';

const SAMPLE = fileURLToPath(new URL('v1', import.meta.url));
const KEYS = readdirSync(SAMPLE, { recursive: true, encoding: 'utf8' }).filter((key) => /\.json/.test(key));
const raw = (key: string) => JSON.parse(readTextFile(join(SAMPLE, key)));
const LAST_RUN = `runs/${runIdAt(STARTS[1])}`;
const lastSnapshots: { key: string; cluster: string }[] = raw(`${LAST_RUN}/manifest.json`).snapshots;
const scratch = scratchFolder();

function schemaOf(key: string) {
  if (key === STATE_KEY) return stateSchema;
  if (key.endsWith('manifest.json')) return manifestSchema;
  if (key.endsWith('.sig.json')) return signatureSchema;
  return key.endsWith('report.json') ? runReportSchema : snapshotSchema;
}

test('the sample still verifies', async () => {
  const key = join(SAMPLE, 'public-key.pem');
  const { code, stdout } = await runCli([
    'verify',
    '--store',
    SAMPLE,
    '--public-key',
    key,
    '--format',
    'json',
  ]);
  expect(JSON.parse(stdout)).toMatchObject({ problems: [], notes: [], signatures: { validRuns: 2 } });
  expect(code).toBe(0);
});

// A later release may add a field with a default, but may not drop or alter one.
test.each(KEYS)('%s parses with every field', (key) => {
  expect(parseStored<unknown>(readFileSync(join(SAMPLE, key)), schemaOf(key), key)).toMatchObject(raw(key));
});

test.each(lastSnapshots)('the snapshot of $cluster replays to its findings', async ({ key, cluster }) => {
  const { clusters } = runReportSchema.parse(raw(`${LAST_RUN}/report.json`));
  const stored = clusters.find(({ id }) => id === cluster)!.findings;
  expect(await auditAsJson(['--snapshot', join(SAMPLE, key)])).toMatchObject({
    id: cluster,
    findings: expect.arrayContaining(stored.map(({ id }) => expect.objectContaining({ id }))),
  });
});

test('a new run continues from it, sends what was pending and repeats nothing', async () => {
  cpSync(SAMPLE, scratch.path, { recursive: true });
  const snapshots = lastSnapshots.map(({ key }) => snapshotSchema.parse(raw(key)));
  const sent: Message[] = [];
  const publish = async (_route: unknown, messages: Message[]) => void sent.push(...messages);
  const job = { ...jobOver(folderStore(scratch.path), snapshots, SETTINGS), publish };
  const { report } = (await runJob(job, new Date('2026-06-01T00:30:00Z')))!;

  expect(sent).toHaveLength(1);
  expect(sent).toEqual(raw(STATE_KEY).outbox);
  expect(report).toMatchObject({ warnings: [], suppressions: [{ status: 'in-force' }] });
  const { stdout } = await runCli(['verify', '--store', scratch.path, '--format', 'json']);
  expect(JSON.parse(stdout)).toMatchObject({ problems: [], notes: [], runs: { count: 3 } });
});
