import { required, type Config } from '../config/config.ts';
import { s3Store } from './s3-store.ts';
import type { Store, Stores } from './store.ts';

const isInS3 = (location: string | undefined): boolean => location?.startsWith('s3://') === true;

/** `source` names where the configuration came from, for error messages. */
export async function openStores(
  config: Config,
  source: string,
  homeRegion: () => Promise<string | undefined>,
): Promise<Stores> {
  const evidence = required(config, 'store', source);
  const region = [evidence, config.stateStore].some(isInS3) ? await homeRegion() : undefined;
  const open = async (location: string): Promise<Store> =>
    isInS3(location) ? s3Store(location, region) : (await import('./folder-store.ts')).folderStore(location);
  const store = await open(evidence);
  return { store, stateStore: config.stateStore === undefined ? store : await open(config.stateStore) };
}
