import { fileEntry, manifestSchema, type Link, type Manifest } from '../model/manifest.ts';
import { parseStored, type Store } from '../store/store.ts';
import { manifestAttempt, runFolder, RUNS_FOLDER } from './layout.ts';

export interface StoredManifest {
  link: Link;
  manifest: Manifest;
}

/** Oldest first. Some may never have been committed. */
export async function listRunIds(store: Store): Promise<string[]> {
  return (await store.list(RUNS_FOLDER))
    .filter((name) => name.endsWith('/'))
    .map((name) => name.slice(0, -1));
}

async function readManifest(store: Store, key: string): Promise<StoredManifest | undefined> {
  const stored = await store.get(key);
  if (!stored) return undefined;
  const manifest = parseStored(stored.body, manifestSchema, store.locate(key));
  return {
    manifest,
    link: { ...fileEntry(key, stored.body), runId: manifest.runId, startedAt: manifest.startedAt },
  };
}

/** The last manifest that a run wrote, if it got that far. */
export async function manifestOfRun(store: Store, runId: string): Promise<StoredManifest | undefined> {
  const names = (await store.list(runFolder(runId))).filter((name) => manifestAttempt(name) !== undefined);
  const last = names.sort((a, b) => (manifestAttempt(a) ?? 0) - (manifestAttempt(b) ?? 0)).at(-1);
  return last === undefined ? undefined : readManifest(store, runFolder(runId) + last);
}

/** The end of the chain as the evidence alone shows it, for when there is no state to say. */
export async function newestManifest(
  store: Store,
  beforeRunId?: string,
): Promise<StoredManifest | undefined> {
  const runIds = (await listRunIds(store)).filter(
    (runId) => beforeRunId === undefined || runId < beforeRunId,
  );
  for (const runId of runIds.reverse()) {
    const found = await manifestOfRun(store, runId);
    if (found) return found;
  }
  return undefined;
}
