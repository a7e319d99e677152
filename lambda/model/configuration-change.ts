import * as z from 'zod';
import { resourceSchema } from './finding.ts';

/** A change that is no fault in itself. A new caBundle is not one: CAs rotate. */
export const configurationChangeSchema = z.object({
  cluster: z.string(),
  resource: resourceSchema,
  webhook: z.string().optional(),
  change: z.enum([
    'webhook-added',
    'webhook-removed',
    'failure-policy',
    'scope-widened',
    'scope-narrowed',
    'webhook-target',
    'conversion-target',
    'storage-version',
  ]),
  detail: z.string(),
});

export type ConfigurationChange = z.infer<typeof configurationChangeSchema>;
