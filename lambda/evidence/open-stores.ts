import { required, type Config } from '../config/config.ts';
import type { Stores } from '../drift/state.ts';
import { s3Store } from './s3-store.ts';
import type { Store } from './store.ts';

/** `source` names where the configuration came from, for error messages. */
export async function openStores(
  config: Config,
  source: string,
  homeRegion: () => Promise<string | undefined>,
): Promise<Stores> {
  const open = async (location: string): Promise<Store> =>
    location.startsWith('s3://')
      ? s3Store(location, await homeRegion())
      : (await import('./folder-store.ts')).folderStore(location);
  const store = await open(required(config, 'store', source));
  return { store, stateStore: config.stateStore === undefined ? store : await open(config.stateStore) };
}
