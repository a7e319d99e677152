import * as z from 'zod';

export interface Grant {
  action: string;
  /** As cdk-nag spells it in a finding's id. */
  resource: string;
  /** JSON. */
  condition: string;
}

const documentSchema = z.object({
  Statement: z.array(
    z.object({
      Effect: z.string(),
      Action: z.unknown().optional(),
      Resource: z.unknown().optional(),
      Condition: z.unknown().optional(),
    }),
  ),
});
const joinSchema = z.object({ 'Fn::Join': z.tuple([z.string(), z.array(z.unknown())]) });
const attributeSchema = z.object({ 'Fn::GetAtt': z.array(z.string()) });
const referenceSchema = z.object({ Ref: z.string() });

/** Each action that a resolved policy document allows on a resource with a wildcard. */
export function wildcardGrants(document: unknown): Grant[] {
  const statements = documentSchema.safeParse(document).data?.Statement ?? [];
  return statements
    .filter(({ Effect }) => Effect === 'Allow')
    .flatMap(({ Action, Resource = [], Condition = {} }) =>
      [Resource]
        .flat()
        .map(spell)
        .filter((resource) => resource.includes('*'))
        .flatMap((resource) =>
          [Action]
            .flat()
            .map((action) => ({ action: spell(action), resource, condition: JSON.stringify(Condition) })),
        ),
    );
}

function spell(value: unknown): string {
  if (typeof value === 'string') return value;
  const join = joinSchema.safeParse(value).data?.['Fn::Join'];
  if (join) return join[1].map(spell).join(join[0]);
  const name =
    attributeSchema.safeParse(value).data?.['Fn::GetAtt'].join('.') ??
    referenceSchema.safeParse(value).data?.Ref;
  return name === undefined ? JSON.stringify(value ?? null) : `<${name}>`;
}
