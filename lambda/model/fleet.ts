import * as z from 'zod';
import type { Place } from './ledger.ts';
import type { Scope } from './scope.ts';
import { clusterSchema, unreachableSchema } from './snapshot/cluster.ts';
import type { ControlPlaneLog, LogReading } from './snapshot/control-plane-log.ts';
import { clusterVpcSchema } from './snapshot/network.ts';
import type { Snapshot } from './snapshot/snapshot.ts';

/** A batch's turns at CloudWatch Logs in one account and region: `count` in each `outOf`, from `first` on. */
const logSlotsSchema = z.object({ first: z.int().min(0), count: z.int().min(1), outOf: z.int().min(1) });

/** A cluster that was listed, and how to reach it. */
export const memberSchema = z.object({
  vpc: clusterVpcSchema.optional(),
  cluster: clusterSchema,
  endpoint: z.object({ url: z.string(), caData: z.string() }).optional(),
  /** The name of the collector that has registered for it, in its own account and region. */
  registeredCollector: z.string().optional(),
  /** Set when Lambda did not say whether one has. */
  collectorLookupError: z.string().optional(),
  /** Whether EKS exports the API server's log. */
  apiLogging: z.boolean().optional(),
  logSlots: logSlotsSchema.optional(),
  /** Set when it is already known that the cluster cannot be audited. */
  unreachable: unreachableSchema.optional(),
});

export type LogSlots = z.infer<typeof logSlotsSchema>;
export type Member = z.infer<typeof memberSchema>;

export interface Discovery extends Scope {
  members: Member[];
}

/** Undefined without `controlPlaneLogs`. It never throws. */
export type ReadLog = (
  member: Member,
  deadline: number,
  last: LogReading | undefined,
) => Promise<ControlPlaneLog | undefined>;

/** Where snapshots come from: EKS, or the recordings of the demo. */
export interface Fleet {
  /**
   * What is not listed by `deadline`, in milliseconds since the epoch, is among the failures. With `only`,
   * other accounts and regions may be left out.
   */
  discover: (deadline?: number, only?: Place[]) => Promise<Discovery>;
  /** `deadline` is in milliseconds since the epoch. */
  collect: (member: Member, deadline: number, last: Snapshot | undefined) => Promise<Snapshot>;
  readLog?: ReadLog;
}
