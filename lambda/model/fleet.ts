import * as z from 'zod';
import type { Scope } from './scope.ts';
import { clusterSchema, unreachableSchema } from './snapshot/cluster.ts';
import { clusterVpcSchema } from './snapshot/network.ts';
import type { Snapshot } from './snapshot/snapshot.ts';

/** A cluster that was listed, and how to reach it. */
export const memberSchema = z.object({
  vpc: clusterVpcSchema.optional(),
  cluster: clusterSchema,
  endpoint: z.object({ url: z.string(), caData: z.string() }).optional(),
  /** The name of the collector that has registered for it, in its own account and region. */
  registeredCollector: z.string().optional(),
  /** Set when Lambda did not say whether one has. */
  collectorLookupError: z.string().optional(),
  /** Set when it is already known that the cluster cannot be audited. */
  unreachable: unreachableSchema.optional(),
});

export type Member = z.infer<typeof memberSchema>;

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
