import * as z from 'zod';

/** A suppression as the evidence records it. */
export const suppressionUseSchema = z.object({
  rule: z.string().optional(),
  cluster: z.string().optional(),
  resource: z.string().optional(),
  reason: z.string(),
  expires: z.string(),
  /** `unused`: in force, but it matches nothing. */
  status: z.enum(['in-force', 'unused', 'expired']),
  /** How many findings it matches. */
  matches: z.number(),
});

export type SuppressionUse = z.infer<typeof suppressionUseSchema>;
