import * as z from 'zod';
import { clusterSchema } from './snapshot/cluster.ts';
import { readingSchema } from './snapshot/counters.ts';

export const COLLECTOR_FUNCTION_PREFIX = 'eks-webhook-auditor-collect-';

/**
 * What the hub sends a collector. It carries a token that the hub has signed, so a collector needs
 * no AWS permission, no route to STS and no access entry of its own.
 */
export const collectorRequestSchema = z.object({
  schemaVersion: z.literal(1),
  cluster: clusterSchema,
  endpoint: z.object({ url: z.string(), caData: z.string() }),
  token: z.string(),
  timeoutMs: z.number(),
  earlierReadings: z.array(readingSchema).default([]),
  /** The user's own, which the collector checks. One that predates them reads the cluster without them. */
  products: z.array(z.unknown()).optional(),
});

/** Gzipped JSON in base64, since Lambda's answer is limited to 6 MB. */
export const collectorAnswerSchema = z.object({ snapshot: z.base64() });

export type CollectorRequest = z.infer<typeof collectorRequestSchema>;
export type CollectorAnswer = z.infer<typeof collectorAnswerSchema>;
