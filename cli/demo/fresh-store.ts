import { rm } from 'node:fs/promises';
import * as z from 'zod';
import { InputError } from '../../lambda/errors.ts';
import { runFolder, SILENCES_KEY, STATE_KEY } from '../../lambda/evidence/layout.ts';
import { listRunIds } from '../../lambda/evidence/runs.ts';
import { folderStore } from '../../lambda/store/folder-store.ts';
import { getJson, type Store } from '../../lambda/store/store.ts';

const MARKER_KEY = 'demo.json';
const markerSchema = z.object({ schemaVersion: z.literal(1), runIds: z.array(z.string()) });

/** Clears away an earlier demo, which a marker names. Real evidence is neither removed nor added to. */
export async function freshStore(folder: string, runIds: string[]): Promise<Store> {
  if (folder.startsWith('s3://')) throw new InputError('--store: the demo needs a folder, not a bucket');
  const store = folderStore(folder);
  const marker = await getJson(store, MARKER_KEY, markerSchema);
  const stored = await listRunIds(store);
  const isForeign = marker
    ? stored.some((runId) => !marker.runIds.includes(runId))
    : stored.length > 0 || (await store.get(STATE_KEY)) !== undefined;
  if (isForeign)
    throw new InputError(`${store.locate('')} holds runs that are not the demo's; name another folder`);

  for (const key of [...stored.map(runFolder), STATE_KEY, SILENCES_KEY, MARKER_KEY])
    await rm(store.locate(key), { recursive: true, force: true });
  await store.put(MARKER_KEY, JSON.stringify({ schemaVersion: 1, runIds }));
  return store;
}
