import * as z from 'zod';
import type { Config } from '../../lambda/config/config.ts';
import { keyFromFile, keyFromKms, type TrustedKey } from '../../lambda/evidence/verify/trusted-key.ts';
import { verifyStore } from '../../lambda/evidence/verify/verify-store.ts';
import { validate } from '../../lambda/input/validate.ts';
import { print, printJson } from '../render/terminal.ts';
import { renderVerification } from '../render/verification.ts';
import { storesFrom } from '../stored/stores.ts';
import { EXIT } from '../usage/exit-codes.ts';
import type { StoreOptions } from '../usage/options.ts';

export interface VerifyOptions extends StoreOptions {
  publicKey?: string;
  from?: string;
  format: 'text' | 'json';
}

const EXIT_CODES = { intact: EXIT.clean, tampered: EXIT.findings, 'signatures-not-checked': EXIT.incomplete };

const daySchema = z.iso.date({ error: 'expected a date such as 2027-03-31' }).optional();

export async function verify(options: VerifyOptions): Promise<void> {
  const from = validate(daySchema, options.from, '--from');
  const { config, retentionDays, ...stores } = await storesFrom(options);
  const result = await verifyStore(stores, {
    now: new Date(),
    from,
    trustedKey: await trustedKey(options, config),
    retentionDays,
  });
  if (options.format === 'json') printJson(result);
  else print(renderVerification(result));
  process.exitCode = EXIT_CODES[result.verdict];
}

/** Never the key that a manifest names, since a forger would name their own. */
async function trustedKey({ publicKey }: VerifyOptions, config: Config): Promise<TrustedKey | undefined> {
  if (publicKey !== undefined) return keyFromFile(publicKey);
  return config.signingKeyArn === undefined ? undefined : keyFromKms(config.signingKeyArn);
}
