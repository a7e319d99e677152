import { configSchema, type Config } from '../lambda/config/config.ts';
import { InputError } from '../lambda/errors.ts';
import { validate } from '../lambda/input/validate.ts';
import { requireKnownRules } from '../lambda/job/severities.ts';
import type { AuditorProps } from './props.ts';

/** `run` reads these from the configuration file. The stack makes its own. */
const FILLED_IN = ['store', 'stateStore', 'signingKeyArn', 'topicArn', 'slackQueueUrl'] as const;

type ConfigKey = Exclude<keyof Config, (typeof FILLED_IN)[number]>;
type None<Keys extends never> = Keys;
/** Compiles only while the props and the configuration have the same keys. */
export type KeysOutOfStep = [
  None<Exclude<ConfigKey, keyof AuditorProps>>,
  None<Exclude<keyof AuditorProps, ConfigKey>>,
];

export function configOfProps(props: AuditorProps, path: string): Config {
  const config = validate(configSchema, props, path);
  const given = FILLED_IN.find((key) => config[key] !== undefined);
  if (given) throw new InputError(`${path}: ${given}: not a prop, since the construct makes its own`);
  requireKnownRules(config, path);
  return config;
}

/** One file serves both `run` and the stack, so there these keys are passed over and not refused. */
export function propsOfConfig(config: Config): AuditorProps {
  return { ...config, ...Object.fromEntries(FILLED_IN.map((key) => [key, undefined])) };
}
