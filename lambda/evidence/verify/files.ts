import pMap from 'p-map';
import * as z from 'zod';
import { InputError } from '../../errors.ts';
import type { FileEntry } from '../../model/manifest.ts';
import { sha256 } from '../../sha256.ts';
import { parseStored, type Store } from '../../store/store.ts';
import { signatureKey, snapshotKey } from '../layout.ts';
import type { PlacedRun } from './chain.ts';
import { isKeyOf } from './keys.ts';
import type { Observations } from './result.ts';
import { orDamage } from './run-folder.ts';

const SNAPSHOTS_IN_FLIGHT = 16;

const outlineSchema = z.object({
  clusters: z.array(z.object({ id: z.string(), name: z.string() })),
  warnings: z.array(z.string()),
});

type ReportOutline = z.infer<typeof outlineSchema>;

/** Compares a run's folder with its manifest, in both directions. */
export async function checkFiles(
  store: Store,
  run: PlacedRun,
  seen: Observations,
  skipSnapshots = false,
): Promise<void> {
  const { runId, manifest } = run;

  async function readIntact(entry: FileEntry): Promise<Buffer | undefined> {
    const { key } = entry;
    const body = run.keys.has(key) ? (await store.get(key))?.body : undefined;
    if (!body) seen.losses.push({ runId, key, detail: 'the manifest lists it' });
    else if (sha256(body) === entry.sha256) return body;
    else seen.problems.push({ kind: 'changed', key, detail: 'its hash is not the one in the manifest' });
    return undefined;
  }

  const outline = manifest && outlineOf(await readIntact(manifest.report));
  if (manifest?.page) await readIntact(manifest.page);
  const snapshots = (manifest?.snapshots ?? []).filter(({ key }) => !(skipSnapshots && run.keys.has(key)));
  await pMap(snapshots, async (entry) => (await readIntact(entry)) !== undefined, {
    concurrency: SNAPSHOTS_IN_FLIGHT,
  });
  // A rebuilt state takes the evidence as it finds it, so a removal just before leaves only this trace.
  for (const warning of run.isCommitted ? (outline?.warnings ?? []) : [])
    seen.notes.push({ kind: 'run-warning', detail: `Run ${runId} warned: ${warning}`, keys: [] });
  accountForOthers(run, outline, seen);
}

function outlineOf(report: Buffer | undefined): ReportOutline | undefined {
  const outline = report && orDamage(() => parseStored(report, outlineSchema, 'the report'));
  return outline instanceof InputError ? undefined : outline;
}

function accountForOthers(run: PlacedRun, outline: ReportOutline | undefined, seen: Observations): void {
  const { runId, isCommitted, manifest } = run;
  const entries = isCommitted && manifest ? [manifest.file, manifest.report, ...manifest.snapshots] : [];
  const listed = new Set(entries.map(({ key }) => key));
  if (isCommitted && manifest) listed.add(signatureKey(manifest.file.key));
  if (isCommitted && manifest?.page) listed.add(manifest.page.key);
  // A batch that crashed leaves snapshots that no manifest lists, but only of the report's clusters.
  const inScope = outline && new Set(outline.clusters.map((cluster) => snapshotKey(runId, cluster)));

  const leftovers: string[] = [];
  for (const key of run.keys) {
    if (listed.has(key)) continue;
    const isLeftover = isKeyOf(runId, key, 'snapshot')
      ? (inScope?.has(key) ?? true)
      : isKeyOf(runId, key, 'manifest', 'signature', 'report', 'page', 'partial');
    if (isLeftover) leftovers.push(key);
    else seen.problems.push({ kind: 'unlisted', key, detail: 'no manifest lists it' });
  }
  // With its manifest lost, nothing can be said of a committed run's files.
  if (leftovers.length === 0 || (isCommitted && !manifest)) return;
  const detail = isCommitted
    ? `Run ${runId} has files of an attempt that was not committed. They are not evidence.`
    : `Run ${runId} is not in the chain: it crashed, lost a race or is still running. Its files are not evidence.`;
  seen.notes.push({ kind: 'uncommitted', detail, keys: leftovers });
}
