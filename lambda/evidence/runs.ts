import { InputError } from '../errors.ts';
import { fileEntry, manifestSchema, type Link, type Manifest } from '../model/manifest.ts';
import { NewerFormat, parseStored, type Store } from '../store/store.ts';
import { manifestKeys, runFolder, RUNS_FOLDER } from './layout.ts';

interface StoredManifest {
  link: Link;
  manifest: Manifest;
}

/** Oldest first. Some may never have been committed. */
export async function listRunIds(store: Store): Promise<string[]> {
  return (await store.list(RUNS_FOLDER))
    .filter((name) => name.endsWith('/'))
    .map((name) => name.slice(0, -1));
}

/**
 * The end of the chain as the evidence alone shows it, for when there is no state to say: the last manifest of
 * the newest run that wrote one.
 */
export async function newestManifest(
  store: Store,
  { except, counts }: { except?: string; counts?: (found: StoredManifest) => Promise<boolean> } = {},
): Promise<StoredManifest | undefined> {
  for (const runId of (await listRunIds(store)).reverse()) {
    if (runId === except) continue;
    const folder = runFolder(runId);
    const [key] = manifestKeys(
      runId,
      (await store.list(folder)).map((name) => folder + name),
    );
    const stored = key && (await store.get(key));
    if (!stored) continue;
    const manifest = parseStored(stored.body, manifestSchema, store.locate(key));
    const link = { ...fileEntry(key, stored.body), runId: manifest.runId, startedAt: manifest.startedAt };
    if (!counts || (await counts({ manifest, link }))) return { manifest, link };
  }
  return undefined;
}

/** A file that is not what it should be. One in a newer format is no damage, and must stop the reader. */
export function isDamage(error: unknown): boolean {
  return error instanceof InputError && !(error instanceof NewerFormat);
}
