import * as z from 'zod';

/** The parts of a run that an overlapping run has seen since. They open and close nothing. */
export const supersededSchema = z.object({ listing: z.boolean(), clusters: z.array(z.string()) });

export type Superseded = z.infer<typeof supersededSchema>;
