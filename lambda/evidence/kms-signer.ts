import { KMSClient, SignCommand } from '@aws-sdk/client-kms';
import { AWS_CLIENT_OPTIONS, regionOfArn } from '../aws.ts';
import type { Signer } from '../model/manifest.ts';

export function kmsSigner(keyArn: string): Signer {
  const kms = new KMSClient({ ...AWS_CLIENT_OPTIONS, region: regionOfArn(keyArn) });
  return {
    keyArn,
    async sign(message) {
      const algorithm = 'ECDSA_SHA_256';
      const { Signature } = await kms.send(
        new SignCommand({
          KeyId: keyArn,
          Message: Buffer.from(message),
          MessageType: 'RAW',
          SigningAlgorithm: algorithm,
        }),
      );
      if (!Signature) throw new Error(`KMS gave no signature with ${keyArn}`);
      return { schemaVersion: 1, keyArn, algorithm, signature: Buffer.from(Signature).toString('base64') };
    },
  };
}
