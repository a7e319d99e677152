import * as z from 'zod';
import { labelSelectorSchema, listOf } from './metadata.ts';

const ingressRuleSchema = z.object({
  // A peer that selects pods or namespaces is kept as an empty object: no selector admits an API server.
  from: listOf(z.object({ ipBlock: z.object({ cidr: z.string(), except: listOf(z.string()) }).optional() })),
  ports: listOf(
    z.object({
      protocol: z.string().default('TCP'),
      port: z.union([z.number(), z.string()]).optional(),
      endPort: z.number().optional(),
    }),
  ),
});

export const networkPolicySchema = z.object({
  metadata: z.object({ name: z.string() }),
  spec: z.object({
    podSelector: labelSelectorSchema.prefault({}),
    policyTypes: listOf(z.string()),
    ingress: listOf(ingressRuleSchema),
  }),
});

export type NetworkPolicy = z.infer<typeof networkPolicySchema>;
