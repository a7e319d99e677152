import * as z from 'zod';
import { incidentSchema } from './incident.ts';
import { ledgerSchema } from './ledger.ts';
import { linkSchema } from './manifest.ts';
import { messageSchema } from './message.ts';

/** What one run leaves for the next. It is one object, so that one conditional write commits all of it. */
export const stateSchema = z.object({
  schemaVersion: z.literal(1),
  /** The last committed run: the end of the evidence chain. */
  head: linkSchema.nullable(),
  ledger: ledgerSchema,
  /** Committed but not yet known to be delivered, oldest first. */
  outbox: z.array(messageSchema),
  /** What is open on the routes that page, once the outbox is delivered. */
  incidents: z.array(incidentSchema).optional(),
  /** Sentences on what services have refused for good. They are the next run's warnings. */
  refusals: z.array(z.string()).optional(),
});

export type State = z.infer<typeof stateSchema>;
