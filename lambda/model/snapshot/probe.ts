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
    /** The CRD serves no version, or is not established. */
    'not-served',
    /** Only in a prediction: there are objects, but the change is yet to be made. */
    'not-applied',
    /** The reads failed for a reason that says nothing of conversion. The cluster is then partial. */
    'inconclusive',
  ]),
  /** The object that was read, as `name` or `namespace/name`. */
  object: z.string().optional(),
  failures: z.array(failedReadSchema),
  /** What the objects' metadata shows, as far as one page of them goes. */
  survey: z
    .object({
      /** Versions that managedFields name but the CRD no longer has. */
      removedVersions: z.array(z.object({ version: z.string(), objects: z.array(z.string()) })),
      /** Annotations that stand in the way of an upgrade. Their values are not kept. */
      annotations: z.array(z.object({ key: z.string(), objects: z.array(z.string()) })),
    })
    .optional(),
});

/** What a dry run showed of one admission webhook. Only `audit --probe-admission` makes these. */
export const admissionProbeSchema = z.object({
  type: z.enum(['mutating', 'validating']),
  configuration: z.string(),
  webhook: z.string(),
  /** A denial is an answer. */
  outcome: z.enum(['answered', 'failed', 'not-tested']),
  /** As in "dry-run create of pods in shop". */
  request: z.string().optional(),
  /** The API server's error, or why the webhook was not tested. */
  detail: z.string().optional(),
});

export type FailedRead = z.infer<typeof failedReadSchema>;
export type ReadProbe = z.infer<typeof readProbeSchema>;
export type AdmissionProbe = z.infer<typeof admissionProbeSchema>;
