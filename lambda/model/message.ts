import * as z from 'zod';
import { backlogSchema } from './backlog.ts';
import { trailSchema } from './incident.ts';
import type { Route } from './route.ts';
import { slackPayloadSchema } from './slack-payload.ts';

/** A message as it waits in the outbox. It names its route and not an address, so that fixing the configuration delivers it. */
export const messageSchema = z.object({
  /** `RUN/KEY`. The events about one thing share a key, and no two routes do. */
  id: z.string(),
  route: z.string(),
  kind: z.enum(['digest', 'event']),
  /** The channel whose form it has, if no other could send it. */
  channel: z.string().optional(),
  subject: z.string().optional(),
  /** The mail's text, the event's JSON, or the key of the incident to resolve. */
  body: z.string(),
  slack: slackPayloadSchema.optional(),
  /** An event's `change` also decides which earlier event it replaces in the outbox. */
  attributes: z.record(z.string(), z.string()).optional(),
  /** A digest without one is sent as it is. */
  backlog: backlogSchema.optional(),
  /** Only the resolve of an incident has one. */
  trail: trailSchema.optional(),
});

export type Message = z.infer<typeof messageSchema>;

/** Sends one batch. Throws unless every one was accepted. */
export type Publish = (route: Route, messages: Message[]) => Promise<void>;

/** Why nobody would receive what is published to a route. Undefined if someone would, or if that is not known. */
export type WhyUnreceived = (route: Route) => Promise<string | undefined>;
