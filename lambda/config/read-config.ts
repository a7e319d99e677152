import { readTextFile } from '../input/text-file.ts';
import { validate } from '../input/validate.ts';
import { parseYaml } from '../input/yaml.ts';
import { configSchema, type Config } from './config.ts';

export function readConfig(file: string): Config {
  return validate(configSchema, parseYaml(readTextFile(file), file), file);
}
