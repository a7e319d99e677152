import type { Cluster } from '../model/snapshot/cluster.ts';
import { sha256 } from '../sha256.ts';

export const RUNS_FOLDER = 'runs/';

/** Sorts by time, and is the same when a scheduled run is delivered twice. */
export function runIdAt(startedAt: Date): string {
  return startedAt.toISOString().replace(/[:.]/g, '-');
}

export function runFolder(runId: string): string {
  return `${RUNS_FOLDER}${runId}/`;
}

/** Names repeat across accounts, and some file systems ignore case, so the ARN's hash is part of it. */
export function snapshotKey(runId: string, { id, name }: Pick<Cluster, 'id' | 'name'>): string {
  return `${runFolder(runId)}snapshots/${name.replace(/[^\w-]/g, '_')}-${sha256(id).slice(0, 12)}.json.gz`;
}

/** A run that loses the race to commit writes its report and manifest again, as `report.2.json` and so on. */
export function numberedKey(runId: string, name: 'report' | 'manifest', attempt: number): string {
  return `${runFolder(runId)}${name}${attempt === 1 ? '' : `.${attempt}`}.json`;
}

/** The attempt that a file in a run's folder is the manifest of, if it is one. */
export function manifestAttempt(fileName: string): number | undefined {
  const match = /^manifest(?:\.(\d+))?\.json$/.exec(fileName);
  return match ? Number(match[1] ?? 1) : undefined;
}

export function signatureKey(manifestKey: string): string {
  return manifestKey.replace(/\.json$/, '.sig.json');
}

export const STATE_KEY = 'state/state.json';
