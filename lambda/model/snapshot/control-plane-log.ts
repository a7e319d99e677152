import * as z from 'zod';

/** A failure is carried from one snapshot to the next until it has not been logged for this long. */
export const FAILURE_KEPT_HOURS = 24;

/** Failures this soon after the first of a burst belong to it. A rollout leaves one burst. */
export const BURST_MINUTES = 3;

/** A streak ends after this long with no failure. A ReplicaSet that is refused waits up to 1,000 s between tries. */
export const STREAK_PAUSE_MINUTES = 30;

/** The failed calls to one webhook, or the failed conversions of one kind of object. */
const loggedFailureSchema = z.object({
  type: z.enum(['admission', 'conversion']),
  /** The webhook's name, or `Kind.group` for a conversion. The log names no configuration. */
  name: z.string(),
  /** The CRD's own name, which only the lines of the API server's cache give. */
  crd: z.string().optional(),
  /** The URL that was called, without its query. A call that failed before it was dialled has none. */
  url: z.string().optional(),
  service: z.object({ namespace: z.string(), name: z.string() }).optional(),
  /** Whether the request went through unchecked. A conversion always fails closed. */
  failedOpen: z.boolean(),
  /** The classifier's kind and the text of the latest error, which `classify` takes as it stands. */
  kind: z.string(),
  error: z.string(),
  /** Lines since `firstSeen`, each counted once. It is a lower bound for a fault that fills a page. */
  count: z.number(),
  /** How many of them the next reading, whose window overlaps this one, will see again. */
  inOverlap: z.number(),
  /** The latest streak: how many bursts it has, and when the last of them began. */
  streak: z.object({ bursts: z.number(), lastBurst: z.iso.datetime() }),
  firstSeen: z.iso.datetime(),
  lastSeen: z.iso.datetime(),
  /** The times of the few failures before the last, latest first. */
  earlierTimes: z.array(z.iso.datetime()).optional(),
});

const logReadingSchema = z.object({
  /** The window that this reading searched. */
  from: z.iso.datetime(),
  to: z.iso.datetime(),
  /** The pages ran out before the window did, so a failure may be missing and silence shows nothing. */
  cutShort: z.boolean(),
  /** Those of earlier readings too, so `lastSeen` may lie before `from`. */
  failures: z.array(loggedFailureSchema),
});

const unreadLogSchema = z.object({
  status: z.enum(['forbidden', 'failed']),
  request: z.string(),
  error: z.string(),
  reason: z.enum(['logging-off', 'no-group', 'no-streams', 'no-grant', 'infrequent-access', 'error']),
});

/** What the API server wrote to CloudWatch Logs. It is a `Source`, so `ifRead` and `need` take it. */
export const controlPlaneLogSchema = z.discriminatedUnion('status', [
  z.object({ status: z.literal('read'), value: logReadingSchema }),
  unreadLogSchema,
]);

export type LoggedFailure = z.infer<typeof loggedFailureSchema>;
export type LogReading = z.infer<typeof logReadingSchema>;
export type UnreadLog = z.infer<typeof unreadLogSchema>;
export type ControlPlaneLog = z.infer<typeof controlPlaneLogSchema>;
