import * as z from 'zod';

const failedReadSchema = z.object({
  version: z.string(),
  request: z.enum(['list', 'get']),
  error: z.string(),
});

/** What happened when a CRD's objects were read in each served version. */
export const readProbeSchema = z.object({
  crd: z.string(),
  outcome: z.enum([
    'passed',
    /** The API server could not convert or decode an object. */
    'broken',
    'no-objects',
    'forbidden',
    /** The reads failed for a reason that says nothing of conversion. */
    'inconclusive',
  ]),
  /** The object that was read, as `name` or `namespace/name`. */
  object: z.string().optional(),
  failures: z.array(failedReadSchema),
});

export type FailedRead = z.infer<typeof failedReadSchema>;
export type ReadProbe = z.infer<typeof readProbeSchema>;
