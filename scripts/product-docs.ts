import * as z from 'zod';
import { productSchema } from '../lambda/products/schema.ts';

/** Draft 7 is the one that every editor's YAML support knows. */
export function productJsonSchema(): object {
  return {
    ...z.toJSONSchema(productSchema, { io: 'input', target: 'draft-7' }),
    title: 'An eks-webhook-auditor product file',
  };
}
