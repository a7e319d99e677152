import * as z from 'zod';
import { strictObject } from '../input/validate.ts';
import { severitySchema } from '../model/finding.ts';
import * as values from './values.ts';

/** Routes that the top-level keys make. */
const BUILT_IN_ROUTES = ['default', 'slack', 'events'];

export const afterRunsSchema = z.int().min(1).max(1000);
export const reminderHoursSchema = z
  .number()
  .min(1)
  .max(24 * 90);

export const routeSchema = strictObject({
  name: values.shortName.refine(
    (name) => !BUILT_IN_ROUTES.includes(name),
    `expected a name other than ${BUILT_IN_ROUTES.join(', ')}`,
  ),
  accounts: z.array(values.accountId).min(1).optional(),
  tags: values.tags.optional(),
  alertAt: severitySchema.optional(),
  afterRuns: afterRunsSchema.optional(),
  remindEveryHours: reminderHoursSchema.optional(),
  topicArn: values.topicArn.optional(),
  emails: z.array(values.email).min(1).optional(),
  slackSecret: values.secretId.optional(),
}).refine(
  ({ topicArn, emails, slackSecret }) => [topicArn, emails, slackSecret].filter(Boolean).length === 1,
  'expected exactly one of topicArn, emails and slackSecret',
);

export const suppressionSchema = strictObject({
  rule: z.string().min(1).optional(),
  cluster: z.string().min(1).optional(),
  resource: z.string().min(1).optional(),
  reason: z.string().trim().min(1),
  expires: values.dateOrTime,
}).refine(
  ({ rule, cluster, resource }) => [rule, cluster, resource].some(Boolean),
  'expected at least one of rule, cluster and resource',
);

export type Suppression = z.infer<typeof suppressionSchema>;
