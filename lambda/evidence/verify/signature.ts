import { verify } from 'node:crypto';
import { InputError } from '../../errors.ts';
import { signatureSchema } from '../../model/manifest.ts';
import { parseStored, type Store } from '../../store/store.ts';
import { signatureKey } from '../layout.ts';
import type { PlacedRun } from './chain.ts';
import type { Observations } from './result.ts';
import { orDamage } from './run-folder.ts';
import type { TrustedKey } from './trusted-key.ts';

type SignatureStatus = 'unsigned' | 'unproven' | 'valid';

export async function checkSignature(
  store: Store,
  { runId, keys, manifest }: PlacedRun,
  trusted: TrustedKey | undefined,
  seen: Observations,
): Promise<SignatureStatus> {
  if (!manifest) return 'unsigned';
  const key = signatureKey(manifest.file.key);
  const body = keys.has(key) ? (await store.get(key))?.body : undefined;

  if (!body && manifest.signedWith === undefined) {
    // A later signature does not excuse it: the job signs on top of whatever head the state names.
    const detail = 'it is not signed; if signing began later, check from that day on with --from';
    if (trusted) seen.problems.push({ kind: 'signature', key: manifest.file.key, detail });
    return 'unsigned';
  }
  if (!body) seen.losses.push({ runId, key, detail: 'the manifest says that it was signed' });
  if (!body || !trusted) return 'unproven';

  const detail = faultOf(body, manifest.file.sha256, trusted);
  if (detail === undefined) return 'valid';
  seen.problems.push({ kind: 'signature', key, detail });
  return 'unproven';
}

function faultOf(body: Buffer, manifestHash: string, { key }: TrustedKey): string | undefined {
  const stored = orDamage(() => parseStored(body, signatureSchema, 'the signature'));
  if (stored instanceof InputError) return stored.message;
  return verify('sha256', Buffer.from(manifestHash), key, Buffer.from(stored.signature, 'base64'))
    ? undefined
    : `it is not the trusted key's signature of this manifest (it names ${stored.keyArn})`;
}
