import * as z from 'zod';

export const STATE_KEY = 'state/state.json';

/** What one run leaves for the next. Only the report stage writes it. */
export const stateSchema = z.object({
  schemaVersion: z.literal(1),
  /** The key of each cluster's latest snapshot in which it was reachable, by cluster id. */
  snapshotKeys: z.record(z.string(), z.string()),
});

export type State = z.infer<typeof stateSchema>;
