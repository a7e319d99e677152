import { CreateKeyCommand, KMSClient } from '@aws-sdk/client-kms';
import type { Aws } from '../../lab/index.ts';

export async function createSigningKey(aws: Aws) {
  const kms = new KMSClient({ ...aws.clientConfig, endpoint: aws.motoUrl });
  const command = new CreateKeyCommand({ KeySpec: 'ECC_NIST_P256', KeyUsage: 'SIGN_VERIFY' });
  return (await kms.send(command)).KeyMetadata!.Arn!;
}
