import * as z from 'zod';

/** A Warning event that quotes a failed webhook call. */
export const failureEventSchema = z.object({
  /** As in "ReplicaSet shop/web-5d9c". */
  object: z.string(),
  message: z.string(),
  count: z.number(),
  lastSeen: z.string(),
  /** Whether the object is still failing, where it can say so. An event outlives its fault. */
  ongoing: z.boolean().optional(),
});

export type FailureEvent = z.infer<typeof failureEventSchema>;
