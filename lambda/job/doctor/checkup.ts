import * as z from 'zod';
import { unreachableSchema } from '../../model/snapshot/cluster.ts';

export const STEPS = ['assume', 'describe', 'connect', 'authenticate', 'permissions'] as const;

const failureSchema = z.object({
  step: z.enum(STEPS),
  /** Where the cluster was not reached at all. */
  reason: unreachableSchema.shape.reason.optional(),
  cause: z.string(),
  errors: z.array(z.string()),
  commands: z.array(z.string()),
  advice: z.string().optional(),
});

/** How far one cluster got, or an account or region whose clusters could not be listed. */
export const checkupSchema = z.object({
  kind: z.enum(['cluster', 'account', 'region']),
  id: z.string(),
  collector: z.string().optional(),
  /** The first step that failed. Absent when all passed. */
  failure: failureSchema.optional(),
  /** It is watched by its log alone, so `failure` only says what the full audit lacks. */
  logOnly: z.boolean().optional(),
  /** Beside a failure: what `onboard` needs to know of the cluster. */
  signIn: z.object({ roleName: z.string(), authenticationMode: z.string().optional() }).optional(),
  /** Optional permissions that are missing, or a collector that is behind. They fail nothing. */
  hints: z.array(z.string()).optional(),
  /** Permissions of which nothing is known, because a collector makes only the audit's own calls. */
  notTried: z.array(z.string()).optional(),
});

export type Step = (typeof STEPS)[number];
export type Failure = z.infer<typeof failureSchema>;
export type Checkup = z.infer<typeof checkupSchema>;
