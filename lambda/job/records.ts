import * as z from 'zod';
import { spanSchema } from '../compare/overlap.ts';
import { configurationChangeSchema } from '../model/configuration-change.ts';
import { findingSchema } from '../model/finding.ts';
import { memberSchema } from '../model/fleet.ts';
import { lastReadSchema } from '../model/ledger.ts';
import { fileEntrySchema } from '../model/manifest.ts';
import { recheckSchema } from '../model/recheck.ts';
import { clusterResultSchema } from '../model/result.ts';
import { scopeSchema } from '../model/scope.ts';

// What the stages hand to one another. It all goes through the state store, so only keys travel between them.

export const planSchema = z.object({
  schemaVersion: z.literal(1),
  runId: z.string(),
  startedAt: z.iso.datetime(),
  recheck: recheckSchema.optional(),
  scope: scopeSchema,
  listing: spanSchema.optional(),
  batchKeys: z.array(z.string()),
});

const assignmentSchema = memberSchema.extend({ lastRead: lastReadSchema });

export const batchSchema = z.object({
  schemaVersion: z.literal(1),
  runId: z.string(),
  members: z.array(assignmentSchema),
});

const clusterAuditSchema = z.object({
  result: clusterResultSchema,
  /** Absent when its batch did not finish. */
  snapshot: fileEntrySchema.optional(),
  /** What is absent is taken from the listing, which came before any reading. */
  reading: spanSchema.partial().optional(),
  lastRead: lastReadSchema,
  /** The snapshots that the changes below are measured from. */
  comparedWith: lastReadSchema.optional(),
  configurationChanges: z.array(configurationChangeSchema),
  weakened: z.array(findingSchema),
});

export const batchResultSchema = z.object({
  schemaVersion: z.literal(1),
  audits: z.array(clusterAuditSchema),
});

export type Plan = z.infer<typeof planSchema>;
export type Assignment = z.infer<typeof assignmentSchema>;
export type Batch = z.infer<typeof batchSchema>;
export type ClusterAudit = z.infer<typeof clusterAuditSchema>;
export type BatchResult = z.infer<typeof batchResultSchema>;

export const WORK_FOLDER = 'work/';

export const workKeys = {
  plan: (runId: string): string => `${WORK_FOLDER}${runId}/plan.json`,
  /** `attempt` keeps apart the batches of two deliveries of one run. The plan names those that count. */
  batch: (runId: string, attempt: string, index: number): string =>
    `${WORK_FOLDER}${runId}/batch-${attempt}-${index}.json`,
  batchList: (runId: string, hash: string): string => `${WORK_FOLDER}${runId}/batches-${hash}.json`,
  batchResult: (batchKey: string): string => batchKey.replace(/\.json$/, '-result.json'),
};
