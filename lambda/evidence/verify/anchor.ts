import { InputError } from '../../errors.ts';
import { stateSchema } from '../../model/state.ts';
import { NewerFormat, parseStored, type Store } from '../../store/store.ts';
import { STATE_KEY } from '../layout.ts';
import type { Position } from './chain.ts';
import { isSoundLink } from './keys.ts';
import type { Observations } from './result.ts';
import { orDamage } from './run-folder.ts';

/** Where the walk begins. Unlike the job, this never rebuilds the state: that would vouch for whatever is left. */
export async function readAnchor(stateStore: Store, seen: Observations): Promise<Position> {
  const body = (await stateStore.get(STATE_KEY))?.body;
  const location = stateStore.locate(STATE_KEY);
  const state = body && orDamage(() => parseStored(body, stateSchema, location));
  if (state instanceof NewerFormat) throw state;

  if (state instanceof InputError) {
    seen.problems.push({ kind: 'invalid', key: STATE_KEY, detail: state.message });
  } else if (state) {
    if (!state.head) return { at: 'start', key: STATE_KEY };
    if (isSoundLink(state.head)) return { at: 'link', link: state.head };
    const detail = `its head is ${state.head.key}, which is not the manifest of a run`;
    seen.problems.push({ kind: 'invalid', key: STATE_KEY, detail });
  }
  const detail = `There is no ${body ? 'usable ' : ''}state at ${location}, so the check began at the newest manifest. The removal of the latest runs cannot be seen.`;
  seen.notes.push({ kind: 'no-state', detail, keys: [] });
  return { at: 'no-state' };
}
