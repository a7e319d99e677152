import { App } from 'aws-cdk-lib';
import { configSchema, type Config } from '../lambda/config/config.ts';
import { readConfig } from '../lambda/config/read-config.ts';
import { InputError } from '../lambda/errors.ts';
import { addStacks } from './stacks.ts';

const NO_CONFIG =
  'No -c config=FILE was given, so the hub audits only its own account and region, and has no subscribers.';

function configOf(app: App): Config {
  const file: unknown = app.node.tryGetContext('config');
  if (typeof file === 'string') return readConfig(file);
  // Forgotten in an upgrade, the flag would reset a working fleet to the defaults.
  process.stderr.write(`${NO_CONFIG}\n`);
  return configSchema.parse({});
}

try {
  const app = new App();
  addStacks(app, configOf(app));
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  process.stderr.write(`${error.message}\n`);
  process.exit(2);
}
