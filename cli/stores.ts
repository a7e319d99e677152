import { configSchema, readConfig, type Config } from '../lambda/config/config.ts';
import type { Stores } from '../lambda/drift/state.ts';
import { InputError } from '../lambda/errors.ts';
import { validate } from '../lambda/input/validate.ts';
import { openStores } from '../lambda/job/aws-stores.ts';
import type { StoreOptions } from './options.ts';

/** The stores that the options name, and the configuration that goes with them. */
export async function storesFrom(options: StoreOptions): Promise<Stores & { config: Config }> {
  if (options.config === undefined && options.store === undefined) {
    throw new InputError('say where the runs are stored, with --config or --store');
  }
  const source = options.config ?? '--store';
  const config =
    options.config === undefined
      ? validate(configSchema, { store: options.store }, source)
      : readConfig(source);
  return { ...(await openStores(config, source)), config };
}
