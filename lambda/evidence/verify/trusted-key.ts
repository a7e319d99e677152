import { createPublicKey, type KeyObject, type PublicKeyInput } from 'node:crypto';
import { AWS_CLIENT_OPTIONS, regionOfArn } from '../../aws.ts';
import { InputError, messageOf } from '../../errors.ts';
import { readTextFile } from '../../input/text-file.ts';
import { sha256 } from '../../sha256.ts';

export interface TrustedKey {
  /** The file or ARN that the user named. */
  source: string;
  key: KeyObject;
}

export function keyFromFile(file: string): TrustedKey {
  return trust(file, { key: readTextFile(file), format: 'pem' });
}

export async function keyFromKms(keyArn: string): Promise<TrustedKey> {
  const { GetPublicKeyCommand, KMSClient } = await import('@aws-sdk/client-kms');
  const kms = new KMSClient({ ...AWS_CLIENT_OPTIONS, region: regionOfArn(keyArn) });
  const { PublicKey = [] } = await kms
    .send(new GetPublicKeyCommand({ KeyId: keyArn }))
    .catch((cause: unknown) => {
      const advice = 'allow kms:GetPublicKey, or pass --public-key';
      throw new Error(`could not get the public key of ${keyArn} (${messageOf(cause)}); ${advice}`, {
        cause,
      });
    });
  return trust(keyArn, { key: Buffer.from(PublicKey), format: 'der', type: 'spki' });
}

function trust(source: string, input: PublicKeyInput): TrustedKey {
  let key: KeyObject;
  try {
    key = createPublicKey(input);
  } catch {
    throw new InputError(`${source}: expected a public key in PEM form`);
  }
  if (key.asymmetricKeyDetails?.namedCurve !== 'prime256v1')
    throw new InputError(`${source}: expected an ECDSA P-256 key`);
  return { source, key };
}

/** The SHA-256 of the key in DER form, which is how KMS gives it. */
export function fingerprintOf({ key }: TrustedKey): string {
  return sha256(key.export({ type: 'spki', format: 'der' }));
}
