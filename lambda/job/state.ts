import { messageOf } from '../errors.ts';
import { STATE_KEY } from '../evidence/layout.ts';
import { EMPTY_LEDGER } from '../model/ledger.ts';
import { stateSchema, type State } from '../model/state.ts';
import { NewerFormat, parseStored, putOnce, type Store, type Stores } from '../store/store.ts';
import { salvage } from './salvage.ts';

const LOST_OUTBOX =
  "Any alerts that were waiting to be sent were lost with it, resolves included: check your open incidents against this run's report.";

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
