import * as z from 'zod';

/** Where an incident may be open. The route may have been changed or removed by the time it ends. */
export const trailSchema = z.object({
  /** When it was opened. */
  since: z.iso.datetime(),
  /** Each that the route has had since. They name secrets, and hold none. */
  addresses: z.array(z.object({ destination: z.string(), url: z.string().optional() })),
});

/** The findings that one page stands for. */
export const incidentSchema = z.object({
  key: z.string(),
  route: z.string(),
  channel: z.string(),
  /** By id. A finding stays in the incident that it joined, though its cause may come to read differently. */
  findings: z.array(z.string()),
  trail: trailSchema,
});

export type Trail = z.infer<typeof trailSchema>;
export type Address = Trail['addresses'][number];
export type Incident = z.infer<typeof incidentSchema>;
