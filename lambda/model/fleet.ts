import * as z from 'zod';
import { scopeFailureSchema } from '../evaluate/rules/reach/scope-unreachable.ts';
import { clusterSchema, unreachableSchema } from './snapshot/cluster.ts';
import type { Snapshot } from './snapshot/snapshot.ts';

/** A cluster that was listed, and how to reach it. */
export const memberSchema = z.object({
  cluster: clusterSchema,
  endpoint: z.object({ url: z.string(), caData: z.string() }).optional(),
  /** Set when it is already known that the cluster cannot be audited. */
  unreachable: unreachableSchema.optional(),
});

/** What a run covered, apart from the clusters that it audited. */
export const scopeSchema = z.object({
  /** The places whose list of clusters is complete. */
  listed: z.array(z.object({ account: z.string(), region: z.string() })),
  failures: z.array(scopeFailureSchema),
  excluded: z.array(z.object({ id: z.string(), reason: z.string() })),
  /** Regions excluded because a policy denies them. Clusters known there may still exist. */
  denied: z.array(z.object({ account: z.string(), region: z.string() })).optional(),
  /** Whether the Organization's list of accounts is complete. Absent when none is configured. */
  organizationListed: z.boolean().optional(),
});

export type Member = z.infer<typeof memberSchema>;
export type Scope = z.infer<typeof scopeSchema>;

export interface Discovery extends Scope {
  members: Member[];
}

/** Where snapshots come from: EKS, or the recordings of the demo. */
export interface Fleet {
  /** What is not listed by `deadline`, in milliseconds since the epoch, is among the failures. */
  discover: (deadline?: number) => Promise<Discovery>;
  /** `deadline` is in milliseconds since the epoch. */
  collect: (member: Member, deadline: number, last: Snapshot | undefined) => Promise<Snapshot>;
}
