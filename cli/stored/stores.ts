import { configSchema, type Config } from '../../lambda/config/config.ts';
import { homeRegionOf } from '../../lambda/config/home-region.ts';
import { readConfig } from '../../lambda/config/read-config.ts';
import { InputError } from '../../lambda/errors.ts';
import { validate } from '../../lambda/input/validate.ts';
import { openStores } from '../../lambda/store/open-stores.ts';
import type { Stores } from '../../lambda/store/store.ts';
import type { StoreOptions } from '../usage/options.ts';
import { stackOutputs } from './deployed-stack.ts';

/** The stores that the options name, and the configuration that goes with them. */
export async function storesFrom(
  options: StoreOptions,
  alreadyRead?: Config,
): Promise<Stores & { config: Config }> {
  const config = await configFrom(options, alreadyRead);
  return { ...(await openStores(config, options.config ?? '--store', () => homeRegionOf(config))), config };
}

async function configFrom({ config, store, stack }: StoreOptions, alreadyRead?: Config): Promise<Config> {
  if (config !== undefined) return withStore(alreadyRead ?? readConfig(config), config);
  if (store !== undefined) return validate(configSchema, { store }, '--store');
  if (stack === undefined)
    throw new InputError('say where the runs are stored, with --config or --store, or name a --stack');
  const { Store, StateStore, SigningKeyArn } = await stackOutputs(stack);
  const keys = { store: Store, stateStore: StateStore, signingKeyArn: SigningKeyArn };
  return validate(configSchema, keys, `stack ${stack}`);
}

function withStore(config: Config, file: string): Config {
  if (config.store !== undefined) return config;
  throw new InputError(`${file}: store: expected s3://bucket or a folder; for a deployed stack, use --stack`);
}
