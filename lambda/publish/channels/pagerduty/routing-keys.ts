import {
  GetSecretValueCommand,
  ListSecretVersionIdsCommand,
  SecretsManagerClient,
  type SecretVersionsListEntry,
} from '@aws-sdk/client-secrets-manager';
import * as z from 'zod';
import { AWS_CLIENT_OPTIONS, regionOfArn } from '../../../aws.ts';
import { messageOf, nameOf } from '../../../errors.ts';
import { unique } from '../../../lists.ts';

const ROUTING_KEY = /^\w{32}$/;
/** The last is the answer for a secret that awaits deletion. */
const LASTING_ERRORS = [
  'AccessDeniedException',
  'DecryptionFailure',
  'ResourceNotFoundException',
  'InvalidRequestException',
];

const jsonSecretSchema = z.object({ routingKey: z.string() });

export interface PastKey {
  key: string;
  /** It was in use during that time, and is no longer. */
  wasReplaced: boolean;
}

/** Only a person can put this right. */
export class UnusableSecret extends Error {}

/** Read for every message, so that a corrected secret takes effect at once. */
export async function currentKey(secret: string, homeRegion: string | undefined): Promise<string> {
  const key = await withSecret(secret, homeRegion, (client) => keyAt(client, secret));
  if (key === undefined)
    throw new UnusableSecret(
      `secret ${secret}: expected a routing key of 32 characters, or JSON with one under "routingKey"`,
    );
  return key;
}

/** Every key that the secret may have held since then, by its versions. So no key need be stored. */
export async function keysSince(
  secret: string,
  since: string,
  homeRegion: string | undefined,
): Promise<PastKey[]> {
  return withSecret(secret, homeRegion, async (client) => {
    const versions: SecretVersionsListEntry[] = [];
    let NextToken: string | undefined;
    do {
      const page = await client.send(
        new ListSecretVersionIdsCommand({ SecretId: secret, IncludeDeprecated: true, NextToken }),
      );
      versions.push(...(page.Versions ?? []));
      NextToken = page.NextToken;
    } while (NextToken);

    const times = versions.map(({ CreatedDate }) => Number(CreatedDate));
    const from = Math.max(...times.filter((time) => time <= Date.parse(since)));
    // A label can be moved back to an old version, so one with a label counts whatever its age.
    const used = versions.filter(
      ({ CreatedDate, VersionStages }) => Number(CreatedDate) >= from || VersionStages?.length,
    );
    const newest = Math.max(...times);
    const keys = await Promise.all(
      used.map(async ({ VersionId, CreatedDate }) => {
        const key = await keyAt(client, secret, VersionId);
        return key ? [{ key, wasReplaced: Number(CreatedDate) >= from && Number(CreatedDate) < newest }] : [];
      }),
    );
    return unique(keys.flat(), ({ key }) => key);
  });
}

async function withSecret<Result>(
  secret: string,
  homeRegion: string | undefined,
  read: (client: SecretsManagerClient) => Promise<Result>,
): Promise<Result> {
  try {
    return await read(
      new SecretsManagerClient({ ...AWS_CLIENT_OPTIONS, region: regionOfArn(secret) ?? homeRegion }),
    );
  } catch (error) {
    const Failure = LASTING_ERRORS.includes(nameOf(error) ?? '') ? UnusableSecret : Error;
    throw new Failure(`secret ${secret} could not be read: ${messageOf(error)}`);
  }
}

async function keyAt(
  client: SecretsManagerClient,
  SecretId: string,
  VersionId?: string,
): Promise<string | undefined> {
  const { SecretString = '' } = await client.send(new GetSecretValueCommand({ SecretId, VersionId }));
  try {
    const text = SecretString.trim();
    const key = text.startsWith('{') ? jsonSecretSchema.parse(JSON.parse(text)).routingKey.trim() : text;
    return ROUTING_KEY.test(key) ? key : undefined;
  } catch {
    // The parsers' errors quote their input.
    return undefined;
  }
}
