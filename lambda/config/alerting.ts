import * as z from 'zod';
import { strictObject } from '../input/validate.ts';
import { severitySchema } from '../model/finding.ts';
import type { Route } from '../model/route.ts';
import { inWords } from '../text.ts';
import type { Config } from './config.ts';
import * as values from './values.ts';

/** Routes that the top-level keys make. */
const BUILT_IN_ROUTES = ['default', 'slack', 'events'];

/** Each route has exactly one of these keys, which picks its channel. The stack adds a `topicArn` to `emails`. */
const DESTINATIONS = [
  { key: 'topicArn', channel: 'email' },
  { key: 'emails', channel: 'email' },
  { key: 'slackSecret', channel: 'slack' },
  { key: 'pagerDutySecret', channel: 'pagerduty' },
] as const;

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
  tags: values.tagChoices.optional(),
  rules: values.patterns.optional(),
  namespaces: values.patterns.optional(),
  products: values.patterns.optional(),
  alertAt: severitySchema.optional(),
  afterRuns: afterRunsSchema.optional(),
  remindEveryHours: reminderHoursSchema.optional(),
  topicArn: values.topicArn.optional(),
  emails: z.array(values.email).min(1).optional(),
  slackSecret: values.secretId.optional(),
  pagerDutySecret: values.routingKeySecretId.optional(),
  pagerDutyUrl: values.privateUrl.optional(),
})
  .refine(
    ({ pagerDutyUrl, pagerDutySecret }) => !pagerDutyUrl || pagerDutySecret,
    'expected pagerDutySecret beside pagerDutyUrl',
  )
  .refine(
    (route) => DESTINATIONS.filter(({ key }) => route[key]).length === 1,
    `expected exactly one of ${inWords(
      DESTINATIONS.map(({ key }) => key),
      Infinity,
    )}`,
  );

/** The default route comes first. */
export function routesOf(config: Config): Route[] {
  const { alertAt, afterRuns, remindEveryHours } = config;
  const events = { alertAt, afterRuns };
  const digests = { ...events, remindEveryHours };
  const optional: Route[] = [
    { ...digests, name: 'slack', channel: 'slack', destination: config.slackSecret },
    { ...events, name: 'events', channel: 'events', destination: config.eventsTopicArn },
    {
      ...events,
      // No route of the user's can have this name.
      name: 'security_hub',
      channel: 'security-hub',
      destination: config.securityHub ? 'default product' : undefined,
      remindEveryHours: 24,
    },
  ];
  return [
    { ...digests, name: 'default', channel: 'email', destination: config.topicArn },
    ...optional.filter(({ destination }) => destination !== undefined),
    ...config.routes.map((route): Route => {
      const { key, channel } = DESTINATIONS.find(({ key }) => route[key]) ?? DESTINATIONS[0];
      return {
        name: route.name,
        channel,
        // Addresses are no destination until the stack has made a topic for them.
        destination: key === 'emails' ? undefined : route[key],
        url: route.pagerDutyUrl,
        accounts: route.accounts,
        tags: route.tags,
        rules: route.rules,
        namespaces: route.namespaces,
        products: route.products,
        alertAt: route.alertAt ?? alertAt,
        afterRuns: route.afterRuns ?? afterRuns,
        remindEveryHours: route.remindEveryHours ?? remindEveryHours,
      };
    }),
  ];
}

/** The default route always exists, but a configuration with no `emails` may rely on its other routes alone. */
export function isSpare({ name }: Route, config: Config): boolean {
  return name === 'default' && config.emails.length === 0 && routesOf(config).length > 1;
}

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
