import { posix } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { InputError, messageOf, nameOf } from '../errors.ts';
import { SILENCES_KEY } from '../evidence/layout.ts';
import { silencesFileSchema, type Silence } from '../model/silence.ts';
import { getJson, parseStored, type Store } from '../store/store.ts';

/** Each round has a winner, so this many people can write at once. */
const MAX_WRITE_ATTEMPTS = 20;
const MAX_PAUSE_MS = 200;

/** The silences that a run must record. A file that cannot be used must not stop the alerts, so it is a warning. */
export async function silencesForRun(
  store: Store,
  lastRunAt: string | undefined,
): Promise<{ silences: Silence[]; warnings: string[] }> {
  try {
    const file = await getJson(store, SILENCES_KEY, silencesFileSchema);
    return { silences: outlasting(file?.silences ?? [], lastRunAt), warnings: [] };
  } catch (error) {
    if (!(error instanceof InputError) && !isDenied(error)) throw error;
    // A role that is older than silences may not read them, which matters only once there are some.
    if (isDenied(error) && !(await isListed(store))) return { silences: [], warnings: [] };
    const warning = `No silence applies, because ${store.locate(SILENCES_KEY)} cannot be read: ${messageOf(error)}`;
    return { silences: [], warnings: [warning] };
  }
}

async function isListed(store: Store): Promise<boolean> {
  const { dir, base } = posix.parse(SILENCES_KEY);
  try {
    return (await store.list(`${dir}/`)).includes(base);
  } catch (error) {
    if (isDenied(error)) return false;
    throw error;
  }
}

function isDenied(error: unknown): boolean {
  return nameOf(error) === 'AccessDenied';
}

/** Leaves out the silences whose end is in the evidence already. */
export function outlasting(silences: Silence[], lastRunAt: string | undefined): Silence[] {
  return silences.filter(({ expires }) => !lastRunAt || Date.parse(expires) > Date.parse(lastRunAt));
}

/** Applies `change` to the newest list, and again if someone else wrote first. Runs never write this file. */
export async function changeSilences(
  store: Store,
  change: (silences: Silence[]) => Silence[],
): Promise<Silence[]> {
  const location = store.locate(SILENCES_KEY);
  for (let attempt = 1; attempt <= MAX_WRITE_ATTEMPTS; attempt++) {
    const stored = await store.get(SILENCES_KEY);
    const silences = change(stored ? parseStored(stored.body, silencesFileSchema, location).silences : []);
    const body = JSON.stringify({ schemaVersion: 1, silences }, null, 2);
    if ((await store.put(SILENCES_KEY, body, stored?.version)) !== undefined) return silences;
    await setTimeout(Math.random() * MAX_PAUSE_MS);
  }
  throw new Error(`others kept changing ${location}; try again`);
}
