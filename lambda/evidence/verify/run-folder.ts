import { InputError } from '../../errors.ts';
import { manifestSchema, type Manifest } from '../../model/manifest.ts';
import { sha256 } from '../../sha256.ts';
import { parseStored, type Store } from '../../store/store.ts';
import { manifestKeys, runFolder } from '../layout.ts';
import { flawOf, isKeyOf } from './keys.ts';

export interface ManifestFile {
  key: string;
  sha256: string;
  content: Manifest | InputError;
}

export interface RunFolder {
  runId: string;
  keys: Set<string>;
  /** One for each attempt to commit, the last first. */
  manifests: ManifestFile[];
}

export async function readRunFolder(store: Store, runId: string, list = keysUnder): Promise<RunFolder> {
  const keys = await list(store, runFolder(runId));
  const manifests = await Promise.all(
    manifestKeys(runId, keys)
      .filter((key) => isKeyOf(runId, key, 'manifest'))
      .map(async (key) => {
        const body = (await store.get(key))?.body;
        return body ? [{ key, sha256: sha256(body), content: parseManifest(body, runId) }] : [];
      }),
  );
  return { runId, keys: new Set(keys), manifests: manifests.flat() };
}

/** Files and subfolders. */
export async function keysIn(store: Store, folder: string): Promise<string[]> {
  // S3 lists the marker of a folder made in the console under an empty name.
  return (await store.list(folder)).filter(Boolean).map((name) => folder + name);
}

export async function keysUnder(store: Store, folder: string): Promise<string[]> {
  const keys = await keysIn(store, folder);
  return (
    await Promise.all(keys.map(async (key) => (key.endsWith('/') ? keysUnder(store, key) : key)))
  ).flat();
}

/** Damage is something to report, so it is returned and not thrown. */
export function orDamage<Value>(parse: () => Value): Value | InputError {
  try {
    return parse();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

function parseManifest(body: Buffer, runId: string): Manifest | InputError {
  const manifest = orDamage(() => parseStored(body, manifestSchema, 'the manifest'));
  const flaw = manifest instanceof InputError ? undefined : flawOf(manifest, runId);
  return flaw === undefined ? manifest : new InputError(flaw);
}
