import { createHash } from 'node:crypto';
import * as z from 'zod';
import { memberSchema, scopeSchema } from '../fleet/fleet.ts';
import { clusterResultSchema } from '../rules/result.ts';
import type { Cluster } from '../snapshot/cluster.ts';

/** What the stages hand to one another. It all goes through the store, so only keys travel between them. */

export const planSchema = z.object({
  schemaVersion: z.literal(1),
  runId: z.string(),
  startedAt: z.iso.datetime(),
  scope: scopeSchema,
  batchKeys: z.array(z.string()),
});

export const batchSchema = z.object({
  schemaVersion: z.literal(1),
  runId: z.string(),
  members: z.array(memberSchema),
});

export const batchResultSchema = z.object({
  schemaVersion: z.literal(1),
  clusters: z.array(clusterResultSchema),
});

export type Plan = z.infer<typeof planSchema>;
export type Batch = z.infer<typeof batchSchema>;
export type BatchResult = z.infer<typeof batchResultSchema>;

/** Sorts by time, and is the same when a scheduled run is delivered twice. */
export function runIdAt(startedAt: Date): string {
  return startedAt.toISOString().replace(/[:.]/g, '-');
}

export const keys = {
  plan: (runId: string): string => `work/${runId}/plan.json`,
  batch: (runId: string, index: number): string => `work/${runId}/batch-${index}.json`,
  batchResult: (batchKey: string): string => batchKey.replace(/\.json$/, '-result.json'),
  snapshot: (runId: string, cluster: Pick<Cluster, 'id' | 'name'>): string =>
    `runs/${runId}/snapshots/${fileName(cluster)}.json`,
  report: (runId: string): string => `runs/${runId}/report.json`,
};

/** Names repeat across accounts, and some file systems ignore case, so the ARN's hash is part of it. */
function fileName({ id, name }: Pick<Cluster, 'id' | 'name'>): string {
  return `${name.replace(/[^\w-]/g, '_')}-${createHash('sha256').update(id).digest('hex').slice(0, 12)}`;
}
