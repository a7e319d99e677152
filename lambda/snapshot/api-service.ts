import * as z from 'zod';
import { conditionSchema, listOf, metadataSchema } from './metadata.ts';
import { serviceReferenceSchema } from './webhook.ts';

export const apiServiceSchema = z.object({
  metadata: metadataSchema,
  spec: z.object({ service: serviceReferenceSchema.nullish() }),
  status: z.object({ conditions: listOf(conditionSchema) }).prefault({}),
});

export type ApiService = z.infer<typeof apiServiceSchema>;
