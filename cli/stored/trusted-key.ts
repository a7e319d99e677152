import type { Config } from '../../lambda/config/config.ts';
import { keyFromFile, keyFromKms, type TrustedKey } from '../../lambda/evidence/verify/trusted-key.ts';

export interface KeyOptions {
  publicKey?: string;
}

/** Never the key that a manifest names, since a forger would name their own. */
export async function trustedKeyFrom(
  { publicKey }: KeyOptions,
  config?: Config,
): Promise<TrustedKey | undefined> {
  if (publicKey !== undefined) return keyFromFile(publicKey);
  return config?.signingKeyArn === undefined ? undefined : keyFromKms(config.signingKeyArn);
}
