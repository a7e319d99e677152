import { dirname, resolve } from 'node:path';
import { InputError } from '../errors.ts';
import { MIB, readTextFile } from '../input/text-file.ts';
import { validate } from '../input/validate.ts';
import { parseYaml } from '../input/yaml.ts';
import { configSchema, type Config } from './config.ts';

/** Ten thousand accounts take under 200 KB. */
const MAX_CONFIG_BYTES = 2 * MIB;

export function readConfig(file: string): Config {
  const text = readTextFile(file, MAX_CONFIG_BYTES);
  try {
    const config = validate(configSchema, parseYaml(text, file), file);
    return { ...config, products: config.products.map((path) => resolve(dirname(file), path)) };
  } catch (error) {
    // Text copied from a web page brings these, and no editor shows them.
    const line = text.split('\n').findIndex((each) => /^[ -]*([\w-]+:)?\u00a0/.test(each)) + 1;
    if (line === 0 || !(error instanceof InputError)) throw error;
    throw new InputError(`${error.message} (line ${line} has a no-break space where a space belongs)`);
  }
}
