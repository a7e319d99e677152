import * as z from 'zod';
import { messageOf } from '../errors.ts';
import { EMPTY_LEDGER, ledgerSchema } from '../model/ledger.ts';
import { linkSchema } from '../model/manifest.ts';
import { messageSchema } from '../model/message.ts';
import { NewerFormat, parseStored, putOnce, type Store } from '../store/store.ts';
import { salvage } from './salvage.ts';

export const STATE_KEY = 'state/state.json';

const LOST_OUTBOX =
  "Any alerts that were waiting to be sent were lost with it, resolves included: check your open incidents against this run's report.";

/** What one run leaves for the next. It is one object, so that one conditional write commits all of it. */
export const stateSchema = z.object({
  schemaVersion: z.literal(1),
  /** The last committed run: the end of the evidence chain. */
  head: linkSchema.nullable(),
  ledger: ledgerSchema,
  /** Committed but not yet known to be delivered, oldest first. */
  outbox: z.array(messageSchema),
});

export type State = z.infer<typeof stateSchema>;

export interface Stores {
  /** The evidence. */
  store: Store;
  /** The state and the stages' working files, which neither retention nor Object Lock may touch. */
  stateStore: Store;
}

export interface LoadedState {
  state: State;
  /** For the conditional write. Undefined when there is no state file. */
  version: string | undefined;
  /** Set when the file was damaged or lost, and the state was rebuilt. */
  trouble?: { warning: string; damagedBody?: Buffer };
}

/** Never takes a damaged or lost file for an empty fleet. One in a newer format is refused. */
export async function loadState({ store, stateStore }: Stores, runId: string): Promise<LoadedState> {
  const stored = await stateStore.get(STATE_KEY);
  const location = stateStore.locate(STATE_KEY);
  let problem = `${location} is missing`;
  try {
    if (stored) return { state: parseStored(stored.body, stateSchema, location), version: stored.version };
  } catch (error) {
    if (error instanceof NewerFormat) throw error;
    problem = `The state file is damaged (${messageOf(error)}), and is set aside as ${stateStore.locate(damagedKey(runId))}`;
  }

  const salvaged = await salvage(store, runId);
  const state: State = {
    schemaVersion: 1,
    head: salvaged?.head ?? null,
    ledger: salvaged?.ledger ?? EMPTY_LEDGER,
    outbox: [],
  };
  if (!stored && !salvaged) return { state, version: undefined };
  const recovery =
    salvaged?.head && salvaged.ledger
      ? `The state was rebuilt from the evidence of run ${salvaged.head.runId}. All that is open is sent again.`
      : 'There is no readable evidence to rebuild it from, so all that is open is sent as new.';
  return {
    state,
    version: stored?.version,
    trouble: { warning: `${problem}. ${LOST_OUTBOX} ${recovery}`, damagedBody: stored?.body },
  };
}

/** Returns the new version, or undefined if another run has written since the state was loaded. */
export async function saveState(
  stateStore: Store,
  state: State,
  loaded: Omit<LoadedState, 'state'>,
): Promise<string | undefined> {
  const damagedBody = loaded.trouble?.damagedBody;
  if (damagedBody && state.head) await putOnce(stateStore, damagedKey(state.head.runId), damagedBody);
  return stateStore.put(STATE_KEY, JSON.stringify(state), loaded.version);
}

function damagedKey(runId: string): string {
  return `state/damaged-${runId}.json`;
}
