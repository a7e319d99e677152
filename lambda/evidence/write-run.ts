import { fileEntry, type FileEntry, type Link, type Manifest, type Signer } from '../model/manifest.ts';
import type { RunReport } from '../model/run-report.ts';
import { putOnce, type Store } from '../store/store.ts';
import { numberedKey, signatureKey } from './layout.ts';

interface RunEvidence {
  report: RunReport;
  /** The report as HTML. */
  page?: string;
  snapshots: Manifest['snapshots'];
  previous: Link | null;
  retentionDays: number;
}

/** Stores a run's report, manifest and signature. They become part of the chain only when the state is committed. */
export async function writeRun(
  store: Store,
  evidence: RunEvidence,
  signer: Signer | undefined,
): Promise<{ head: Link; reportKey: string; pageKey?: string }> {
  const { runId, startedAt, toolVersion } = evidence.report;
  const report = await putUnderFreeName(store, runId, 'report', JSON.stringify(evidence.report));
  const page =
    evidence.page === undefined
      ? undefined
      : await putUnderFreeName(store, runId, 'report', evidence.page, 'html');
  const { retentionDays, previous, snapshots } = evidence;
  const manifest: Manifest = {
    schemaVersion: 1,
    runId,
    startedAt,
    toolVersion,
    retentionDays,
    previous,
    signedWith: signer?.keyArn,
    report,
    page,
    snapshots,
  };
  const entry = await putUnderFreeName(store, runId, 'manifest', JSON.stringify(manifest, null, 1));
  if (signer)
    await putOnce(
      store,
      signatureKey(entry.key),
      Buffer.from(JSON.stringify(await signer.sign(entry.sha256))),
    );
  return { head: { ...entry, runId, startedAt }, reportKey: report.key, pageKey: page?.key };
}

/** What an earlier attempt wrote may be committed already, so it is never replaced. */
async function putUnderFreeName(
  store: Store,
  runId: string,
  name: 'report' | 'manifest',
  text: string,
  extension?: 'html',
): Promise<FileEntry> {
  const body = Buffer.from(text);
  for (let attempt = 1; ; attempt++) {
    const key = numberedKey(runId, name, attempt, extension);
    if (body.equals(await putOnce(store, key, body))) return fileEntry(key, body);
  }
}
