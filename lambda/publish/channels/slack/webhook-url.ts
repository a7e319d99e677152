import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import * as z from 'zod';
import { AWS_CLIENT_OPTIONS, regionOfArn } from '../../../aws.ts';
import { messageOf } from '../../../errors.ts';
import { isPrivateUrl } from '../../../private-url.ts';

/** With the time allowed for the post, this stays within the forwarder's 90 s. */
const SECRET_TIMEOUT_MS = 15_000;

const jsonSecretSchema = z.object({ url: z.string() });

/** Read for every message, so that a corrected secret takes effect at once. */
export async function readWebhookUrl(secret: string, homeRegion: string | undefined): Promise<URL> {
  const client = new SecretsManagerClient({
    ...AWS_CLIENT_OPTIONS,
    region: regionOfArn(secret) ?? homeRegion,
  });
  const { SecretString = '' } = await client
    .send(new GetSecretValueCommand({ SecretId: secret }), {
      abortSignal: AbortSignal.timeout(SECRET_TIMEOUT_MS),
    })
    .catch((error: unknown) => {
      throw new Error(`secret ${secret} could not be read: ${messageOf(error)}`);
    });
  const url = webhookUrlIn(SecretString);
  if (!url) throw new Error(`secret ${secret}: expected an https URL, or JSON with one under "url"`);
  return url;
}

export function webhookUrlIn(secretValue: string): URL | undefined {
  try {
    const text = secretValue.trim();
    const url = new URL(text.startsWith('{') ? jsonSecretSchema.parse(JSON.parse(text)).url : text);
    return isPrivateUrl(url) ? url : undefined;
  } catch {
    // The parsers' errors quote their input.
    return undefined;
  }
}
