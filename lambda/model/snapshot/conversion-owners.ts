import * as z from 'zod';

const CLIENT_CONFIG = 'webhook.clientConfig';
const CONVERSION_FIELDS = [
  'strategy',
  'webhook.conversionReviewVersions',
  ...['url', 'caBundle', 'service.namespace', 'service.name', 'service.port', 'service.path'].map(
    (field) => `${CLIENT_CONFIG}.${field}`,
  ),
];

/** A field manager of a CRD, and its share of `spec.conversion`. An apply removes only what its own manager wrote. */
export const conversionOwnerSchema = z.object({
  manager: z.string(),
  /** How it wrote the CRD as a whole. Absent for one that only changed a part, as a CA injector does. */
  installs: z.enum(['server-side', 'client-side']).optional(),
  time: z.string().optional(),
  /** Paths below `spec.conversion`. */
  fields: z.array(z.string()),
});

export type ConversionOwner = z.infer<typeof conversionOwnerSchema>;

const managedSchema = z.object({
  metadata: z.object({
    managedFields: z.array(
      z.object({
        manager: z.string().default(''),
        operation: z.string(),
        time: z.string().optional(),
        fieldsV1: z.unknown(),
      }),
    ),
  }),
  spec: z.object({ conversion: z.object({ strategy: z.literal('Webhook') }) }),
});

/** Undefined for a CRD with no conversion webhook, and for one that does not come straight from the API server. */
export function conversionOwnersOf(crd: unknown): ConversionOwner[] | undefined {
  return managedSchema
    .safeParse(crd)
    .data?.metadata.managedFields.flatMap(({ manager, operation, time, fieldsV1 }): ConversionOwner[] => {
      const owns = (path: string): boolean => hasField(fieldsV1, ['spec', ...path.split('.')]);
      const fields = CONVERSION_FIELDS.filter((field) => owns(`conversion.${field}`));
      if (!owns('group') && !owns('versions')) return fields.length > 0 ? [{ manager, fields }] : [];
      return [{ manager, installs: operation === 'Apply' ? 'server-side' : 'client-side', time, fields }];
    });
}

function hasField(set: unknown, [name, ...rest]: string[]): boolean {
  if (typeof set !== 'object' || set === null) return false;
  return name === undefined || hasField(Reflect.get(set, `f:${name}`), rest);
}
