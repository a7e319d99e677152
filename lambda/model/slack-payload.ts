import * as z from 'zod';

const markupSchema = z.object({ type: z.literal('mrkdwn'), text: z.string(), verbatim: z.literal(true) });

const blockSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('section'), text: markupSchema }),
  z.object({ type: z.literal('divider') }),
]);

/** The part of Block Kit that alerts use. */
export const slackPayloadSchema = z.object({
  /** Shown in notifications. Slack makes links in it, so it holds no free text from a cluster. */
  text: z.string(),
  blocks: z.array(blockSchema).optional(),
});

/** What the publisher puts on the queue, and the forwarder takes from it. */
export const slackPostSchema = z.object({
  schemaVersion: z.literal(1),
  id: z.string(),
  /** The name or ARN of the secret that holds the webhook's URL. */
  secret: z.string(),
  payload: slackPayloadSchema,
});

export type Block = z.infer<typeof blockSchema>;
export type SlackPayload = z.infer<typeof slackPayloadSchema>;
export type SlackPost = z.infer<typeof slackPostSchema>;
