import * as z from 'zod';

/** Marks a partial run. It lists nothing, and has a word only on the clusters that it read. */
export const recheckSchema = z.object({
  patterns: z.array(z.string()),
  /** Known clusters that match, but that EKS did not list. They stay as they were. */
  missed: z.array(z.object({ cluster: z.string(), reason: z.string() })),
});

export type Recheck = z.infer<typeof recheckSchema>;
