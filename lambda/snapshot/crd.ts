import * as z from 'zod';
import { conditionSchema, listOf, metadataSchema } from './metadata.ts';
import { clientConfigSchema, type ClientConfig } from './webhook.ts';

export const crdSchema = z.object({
  metadata: metadataSchema,
  spec: z.object({
    group: z.string(),
    names: z.object({ plural: z.string(), kind: z.string() }),
    scope: z.string(),
    versions: z.array(z.object({ name: z.string(), served: z.boolean(), storage: z.boolean() })),
    conversion: z
      .object({
        strategy: z.string(),
        webhook: z.object({ clientConfig: clientConfigSchema.optional() }).optional(),
      })
      .default({ strategy: 'None' }),
  }),
  status: z.object({ storedVersions: listOf(z.string()), conditions: listOf(conditionSchema) }).prefault({}),
});

export type Crd = z.infer<typeof crdSchema>;

export function servedVersions(crd: Crd): string[] {
  return crd.spec.versions.filter((version) => version.served).map((version) => version.name);
}

export function storageVersion(crd: Crd): string {
  return crd.spec.versions.find((version) => version.storage)?.name ?? '';
}

/** Versions that objects may still be stored in, other than the one they are written in now. */
export function staleVersions(crd: Crd): string[] {
  return crd.status.storedVersions.filter((version) => version !== storageVersion(crd));
}

export function conversionWebhook({ spec: { conversion } }: Crd): ClientConfig | undefined {
  return conversion.strategy === 'Webhook' ? conversion.webhook?.clientConfig : undefined;
}

/** False when every object is read and stored in one version, so nothing is ever converted. */
export function needsConversion(crd: Crd): boolean {
  return new Set([...servedVersions(crd), ...crd.status.storedVersions, storageVersion(crd)]).size > 1;
}
