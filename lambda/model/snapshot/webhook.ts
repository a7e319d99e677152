import * as z from 'zod';
import { labelSelectorSchema, listOf, metadataSchema } from './metadata.ts';

export const serviceReferenceSchema = z.object({
  namespace: z.string(),
  name: z.string(),
  port: z.number().default(443),
  path: z.string().optional(),
});

export const clientConfigSchema = z.object({
  url: z.string().optional(),
  service: serviceReferenceSchema.optional(),
  caBundle: z.string().nullish(),
  /** Only in a prediction: a controller will fill the caBundle in after the apply. */
  caToCome: z.boolean().optional(),
});

const admissionRuleSchema = z.object({
  operations: listOf(z.string()),
  apiGroups: listOf(z.string()),
  apiVersions: listOf(z.string()),
  resources: listOf(z.string()),
  scope: z.string().default('*'),
});

const webhookSchema = z.object({
  name: z.string(),
  clientConfig: clientConfigSchema,
  rules: listOf(admissionRuleSchema),
  failurePolicy: z.enum(['Fail', 'Ignore']).default('Fail'),
  matchPolicy: z.string().default('Equivalent'),
  sideEffects: z.string().optional(),
  timeoutSeconds: z.number().default(10),
  namespaceSelector: labelSelectorSchema.prefault({}),
  objectSelector: labelSelectorSchema.prefault({}),
  matchConditions: listOf(z.object({ name: z.string(), expression: z.string() })),
});

export const webhookConfigurationSchema = z.object({
  metadata: metadataSchema,
  webhooks: listOf(webhookSchema),
});

export type ServiceReference = z.infer<typeof serviceReferenceSchema>;
export type ClientConfig = z.infer<typeof clientConfigSchema>;
export type AdmissionRule = z.infer<typeof admissionRuleSchema>;
export type Webhook = z.infer<typeof webhookSchema>;
export type WebhookConfiguration = z.infer<typeof webhookConfigurationSchema>;
