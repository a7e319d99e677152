import * as z from 'zod';
import { silenceSchema } from './silence.ts';

/** A suppression as the evidence records it. Only a silence has an `id` and an author. */
export const suppressionUseSchema = silenceSchema.partial().extend({
  reason: z.string(),
  expires: z.string(),
  /** `unused`: in force, but it matches nothing. */
  status: z.enum(['in-force', 'unused', 'expired']),
  /** How many findings it matches. */
  matches: z.number(),
});

export type SuppressionUse = z.infer<typeof suppressionUseSchema>;
