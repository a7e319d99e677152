import * as z from 'zod';
import { listOf } from '../../lambda/model/snapshot/metadata.ts';

// kubectl writes "" or null for what is not set.
const text = z
  .string()
  .nullish()
  .transform((value) => (value === '' || value === null ? undefined : value));
const word = z.union([z.string(), z.number(), z.boolean()]).transform(String);

const clusterSchema = z.object({
  server: text,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'insecure-skip-tls-verify': z.boolean().optional(),
  'tls-server-name': text,
  'proxy-url': text,
});

const userSchema = z.object({
  token: text,
  tokenFile: text,
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  username: text,
  password: text,
  as: text,
  'as-groups': listOf(z.string()),
  'auth-provider': z.unknown().optional(),
  exec: z
    .object({
      apiVersion: text,
      command: z.string(),
      args: listOf(word),
      env: listOf(z.object({ name: z.string(), value: word })),
      installHint: text,
      provideClusterInfo: z.boolean().optional(),
    })
    .nullish(),
});

export const kubeconfigSchema = z.object({
  'current-context': text,
  clusters: listOf(z.object({ name: word, cluster: clusterSchema })),
  users: listOf(z.object({ name: word, user: userSchema.nullish() })),
  contexts: listOf(z.object({ name: word, context: z.object({ cluster: word, user: word.optional() }) })),
});

export type Kubeconfig = z.infer<typeof kubeconfigSchema>;
export type ClusterEntry = z.infer<typeof clusterSchema>;
export type UserEntry = z.infer<typeof userSchema>;
export type ExecEntry = NonNullable<UserEntry['exec']>;
