import * as z from 'zod';
import { listOf } from '../../lambda/model/snapshot/metadata.ts';

// kubectl writes "" or null for what is not set.
const text = z
  .string()
  .nullish()
  .transform((value) => (value === '' || value === null ? undefined : value));
const word = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const texts = (...keys: string[]): object => Object.fromEntries(keys.map((key) => [key, text]));

const execSchema = z.object({
  apiVersion: text,
  command: z.string(),
  args: listOf(word),
  env: listOf(z.object({ name: z.string(), value: word })),
  installHint: text,
  provideClusterInfo: z.boolean().optional(),
});

const clusterSchema = z.object({
  ...texts('server', 'certificate-authority', 'certificate-authority-data', 'tls-server-name', 'proxy-url'),
  'insecure-skip-tls-verify': z.boolean().optional(),
});

const userSchema = z.object({
  ...texts('client-certificate', 'client-certificate-data', 'client-key', 'client-key-data'),
  ...texts('token', 'username', 'password', 'as'),
  tokenFile: text,
  'as-groups': listOf(z.string()),
  'auth-provider': z.unknown().optional(),
  exec: execSchema.nullish(),
});

/** The library checks no types, so a wrong one would fail later, in a message that may quote it. */
export const kubeconfigSchema = z.object({
  'current-context': text,
  clusters: listOf(z.object({ name: word, cluster: clusterSchema })),
  users: listOf(z.object({ name: word, user: userSchema.nullish() })),
  contexts: listOf(z.object({ name: word, context: z.object({ cluster: word, user: word.optional() }) })),
});

export type ExecEntry = z.infer<typeof execSchema>;
