import * as z from 'zod';
import { groupBy } from '../../lists.ts';
import type { Crd } from '../../model/snapshot/crd.ts';
import { fullName, labelsSchema, listOf } from '../../model/snapshot/metadata.ts';
import type { ReadProbe } from '../../model/snapshot/probe.ts';

const MOST_OBJECTS_NAMED = 20;

export const surveyedObjectSchema = z.object({
  metadata: z.object({
    name: z.string(),
    namespace: z.string().optional(),
    annotations: labelsSchema.transform((annotations) => Object.keys(annotations)),
    managedFields: listOf(z.object({ apiVersion: z.string().default('') })),
  }),
});

export type SurveyedObject = z.infer<typeof surveyedObjectSchema>['metadata'];

/** Reduces a page of objects to the two facts that rules ask of them. */
export function survey(
  crd: Crd,
  objects: SurveyedObject[],
  blocking: string[],
): NonNullable<ReadProbe['survey']> {
  const isRemoved = (version: string): boolean => !crd.spec.versions.some(({ name }) => name === version);
  const index = (keysOf: (object: SurveyedObject) => string[]): [string, string[]][] =>
    groupBy(
      objects.flatMap((object) => [...new Set(keysOf(object))].map((key) => ({ key, object }))),
      ({ key }) => key,
    ).map((same) => [same[0].key, same.slice(0, MOST_OBJECTS_NAMED).map(({ object }) => fullName(object))]);
  return {
    removedVersions: index(({ managedFields }) =>
      managedFields.flatMap(({ apiVersion }) => apiVersion.split('/')[1] ?? []).filter(isRemoved),
    ).map(([version, names]) => ({ version, objects: names })),
    annotations: index(({ annotations }) => annotations.filter((key) => blocking.includes(key))).map(
      ([key, names]) => ({ key, objects: names }),
    ),
  };
}
