import { statSync } from 'node:fs';
import * as z from 'zod';
import { InputError } from '../../lambda/errors.ts';
import { verifyBundle } from '../../lambda/evidence/bundle/verify-bundle.ts';
import type { Verification } from '../../lambda/evidence/verify/result.ts';
import { verifyStore } from '../../lambda/evidence/verify/verify-store.ts';
import { validate } from '../../lambda/input/validate.ts';
import { folderStore } from '../../lambda/store/folder-store.ts';
import { print, printJson } from '../render/terminal.ts';
import { renderVerification } from '../render/verification.ts';
import { storesFrom } from '../stored/stores.ts';
import { trustedKeyFrom, type KeyOptions } from '../stored/trusted-key.ts';
import { VERDICT_EXIT } from '../usage/exit-codes.ts';
import type { StoreOptions } from '../usage/options.ts';

export interface VerifyOptions extends StoreOptions, KeyOptions {
  from?: string;
  bundle?: string;
  digest?: string;
  format: 'text' | 'json';
}

const daySchema = z.iso.date({ error: 'expected a date such as 2027-03-31' }).optional();
const digestSchema = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[\da-f]{64}$/, 'expected 64 hex digits')
  .optional();

export async function verify(options: VerifyOptions): Promise<void> {
  const result = await (options.bundle === undefined ? ofStore(options) : ofBundle(options.bundle, options));
  if (options.format === 'json') printJson(result);
  else print(renderVerification(result));
  process.exitCode = VERDICT_EXIT[result.verdict];
}

async function ofStore(options: VerifyOptions): Promise<Verification> {
  if (options.digest !== undefined) throw new InputError('--digest needs --bundle');
  const from = validate(daySchema, options.from, '--from');
  const { config, retentionDays, ...stores } = await storesFrom(options);
  const trustedKey = await trustedKeyFrom(options, config);
  return verifyStore(stores, { now: new Date(), from, trustedKey, retentionDays });
}

async function ofBundle(folder: string, options: VerifyOptions): Promise<Verification> {
  const digest = validate(digestSchema, options.digest, '--digest');
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new InputError(`--bundle: ${folder} is not a folder; unpack an archive first`);
  return verifyBundle(folderStore(folder), { trustedKey: await trustedKeyFrom(options), digest });
}
