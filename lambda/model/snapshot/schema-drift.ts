import * as z from 'zod';

const MOST_FIELDS = 8;

/** What an object written in one version loses when it is stored, unconverted, in another. */
export const schemaDriftSchema = z.object({
  /** A few of the fields that the storage version lacks or gives another type. */
  fields: z.array(z.string()),
  /** Their share of all the version's fields. */
  share: z.number(),
  retyped: z.boolean(),
});

type SchemaDrift = z.infer<typeof schemaDriftSchema>;

const nodeSchema = z
  .object({
    type: z.string().optional(),
    properties: z.record(z.string(), z.unknown()).optional(),
    items: z.unknown().optional(),
    additionalProperties: z.unknown().optional(),
    'x-kubernetes-preserve-unknown-fields': z.boolean().optional(),
    'x-kubernetes-embedded-resource': z.boolean().optional(),
  })
  .catch({});

/** The API server keeps these whether or not a schema names them. */
const OBJECT_HEADER = new Set(['apiVersion', 'kind', 'metadata']);
const UNCOMPARED = new Set([...OBJECT_HEADER, 'status']);

/** Compares two OpenAPI schemas. Fields that only the storage version has are harmless, and are not counted. */
export function schemaDrift(version: unknown, storage: unknown): SchemaDrift | undefined {
  const lost: string[] = [];
  const retyped: string[] = [];
  let fields = 0;

  const compare = (path: string, ours: unknown, theirs: unknown): void => {
    const own = nodeSchema.parse(ours);
    const stored = nodeSchema.parse(theirs);
    const family = (type: string): string => (type === 'integer' ? 'number' : type);
    if (own.type && stored.type && family(own.type) !== family(stored.type)) {
      retyped.push(`${path} (${own.type}, stored as ${stored.type})`);
      return;
    }
    if (own.items && stored.items) compare(`${path}[]`, own.items, stored.items);
    if (own.additionalProperties && stored.additionalProperties)
      compare(`${path}.*`, own.additionalProperties, stored.additionalProperties);
    const keepsAnything =
      stored['x-kubernetes-preserve-unknown-fields'] === true || Boolean(stored.additionalProperties);
    for (const [name, schema] of Object.entries(own.properties ?? {})) {
      if (path === '' && UNCOMPARED.has(name)) continue;
      if (stored['x-kubernetes-embedded-resource'] && OBJECT_HEADER.has(name)) continue;
      const field = path === '' ? name : `${path}.${name}`;
      if (field !== 'spec') fields++;
      if (stored.properties && Object.hasOwn(stored.properties, name))
        compare(field, schema, stored.properties[name]);
      else if (!keepsAnything) lost.push(field);
    }
  };
  compare('', version, storage);

  const all = [...retyped, ...lost];
  if (all.length === 0) return undefined;
  return {
    fields: all.slice(0, MOST_FIELDS),
    share: all.length / Math.max(fields, all.length),
    retyped: retyped.length > 0,
  };
}
