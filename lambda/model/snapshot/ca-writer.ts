import * as z from 'zod';
import { podSchema, workloadSchema } from './backend.ts';
import { sourceSchema } from './source.ts';

export const leaseSchema = z.object({
  metadata: z.object({ name: z.string(), namespace: z.string().optional() }),
  spec: z.object({ holderIdentity: z.string().nullish(), renewTime: z.string().nullish() }).prefault({}),
});

/** The component of an add-on that writes caBundles, where something in the cluster depends on it. */
export const caWriterSchema = z.object({
  product: z.string(),
  /** Empty when no namespace has one. */
  deployments: sourceSchema(z.array(z.object({ workload: workloadSchema, pods: z.array(podSchema) }))),
  /** Absent if its product file names no Lease. */
  leases: sourceSchema(z.array(leaseSchema)).optional(),
});

export type Lease = z.infer<typeof leaseSchema>;
export type CaWriter = z.infer<typeof caWriterSchema>;
