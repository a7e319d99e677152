import * as z from 'zod';
import { findingSchema } from './finding.ts';
import { closedSchema, knownClusterSchema, NEWS, placeSchema } from './ledger.ts';

const clusterSchema = knownClusterSchema.optional();

/** What a waiting digest says, kept so that the next digest of its route can say it instead. */
export const backlogSchema = z.object({
  /** When the first of the runs that it covers started. */
  since: z.iso.datetime(),
  runs: z.int(),
  /** By finding id. The text is left out, because the next run has it fresh. */
  news: z.record(z.string(), z.enum(NEWS)),
  closed: z.array(closedSchema.extend({ cluster: clusterSchema })),
  weakened: z.array(
    z.object({
      finding: findingSchema,
      place: placeSchema,
      cluster: clusterSchema,
      firstSeen: z.iso.datetime(),
    }),
  ),
  warnings: z.array(z.string()),
  isReminder: z.boolean(),
  /** How often a finding ended and then came back. */
  relapses: z.int(),
  /** Changes and warnings beyond the bounds above. */
  omitted: z.int(),
});

export type Backlog = z.infer<typeof backlogSchema>;
