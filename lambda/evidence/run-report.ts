import * as z from 'zod';
import { scopeSchema } from '../fleet/fleet.ts';
import { findingSchema } from '../rules/finding.ts';
import { clusterResultSchema } from '../rules/result.ts';

export const runReportSchema = z.object({
  schemaVersion: z.literal(1),
  runId: z.string(),
  startedAt: z.iso.datetime(),
  toolVersion: z.string(),
  scope: scopeSchema,
  /** Accounts and regions that could not be reached. */
  scopeFindings: z.array(findingSchema),
  clusters: z.array(clusterResultSchema),
});

export type RunReport = z.infer<typeof runReportSchema>;
