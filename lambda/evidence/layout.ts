import type { Cluster } from '../model/snapshot/cluster.ts';
import { sha256 } from '../sha256.ts';

export const RUNS_FOLDER = 'runs/';
export const DAY_MS = 24 * 60 * 60 * 1000;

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

/** The manifests among a run's keys, one for each attempt to commit, the last first. */
export function manifestKeys(runId: string, keys: string[]): string[] {
  const attempt = (key: string): number => {
    const match = /^manifest(?:\.(\d+))?\.json$/.exec(key.slice(runFolder(runId).length));
    return match ? Number(match[1] ?? 1) : -1;
  };
  return keys.filter((key) => attempt(key) >= 0).sort((a, b) => attempt(b) - attempt(a));
}

export function signatureKey(manifestKey: string): string {
  return manifestKey.replace(/\.json$/, '.sig.json');
}

/** In the evidence's store, so that silences outlive the state and `--store` finds them. */
export const SILENCES_KEY = 'silences/silences.json';

export const STATE_KEY = 'state/state.json';
