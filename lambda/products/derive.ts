import * as z from 'zod';
import { memoize } from '../memoize.ts';
import { workloadSchema, type Workload } from '../model/snapshot/backend.ts';
import { crdSchema, type Crd } from '../model/snapshot/crd.ts';
import { labelsSchema, listOf } from '../model/snapshot/metadata.ts';
import { productOfCrd } from './lookup.ts';
import { recognise } from './recognise.ts';
import { releaseIn } from './release.ts';
import type { Catalogue, Product } from './schema.ts';

// Environment values and annotations can be credentials. These schemas read an object as the API
// server or a manifest gives it, and keep only the facts that the catalogue derives from them.

/** The switch that Kubebuilder scaffolds into every operator. */
const USUAL_SWITCH: Product['webhookSwitch'] = { env: 'ENABLE_WEBHOOKS', off: 'false' };

const variables = listOf(z.object({ name: z.string(), value: z.unknown().optional() }));
const environmentSchema = z.object({
  spec: z.object({
    template: z.object({ spec: z.object({ containers: listOf(z.object({ env: variables })) }) }),
  }),
});
const annotatedSchema = z.looseObject({
  metadata: z.looseObject({ name: z.string(), annotations: labelsSchema }),
});

export function workloadSchemaFor(
  catalogue: Catalogue,
  schema: z.ZodType<Workload> = workloadSchema,
): z.ZodType<Workload> {
  const names = [USUAL_SWITCH, ...catalogue.map(({ webhookSwitch }) => webhookSwitch)].map(
    (each) => each?.env,
  );
  return z.preprocess((raw) => {
    const containers = environmentSchema.safeParse(raw).data?.spec.template.spec.containers ?? [];
    const hasSwitch = containers.some(({ env }) => env.some(({ name }) => names.includes(name)));
    const workload = hasSwitch ? schema.safeParse(raw).data : undefined;
    if (!workload) return raw;
    const switches = [recognise(catalogue, workload)?.product.webhookSwitch, USUAL_SWITCH];
    workload.spec.template.spec.containers.forEach((container, index) => {
      const isSet = (position: 'on' | 'off'): boolean =>
        (containers[index]?.env ?? []).some(({ name, value }) =>
          switches.some((each) => each?.env === name && each[position] === String(value)),
        );
      if (isSet('off') || isSet('on')) container.webhooksOff = isSet('off');
    });
    return workload;
  }, schema);
}

export const crdSchemaFor = memoize((catalogue: Catalogue): z.ZodType<Crd> =>
  z.preprocess((raw) => {
    const crd = annotatedSchema.safeParse(raw).data;
    const key = crd && productOfCrd(catalogue, crd.metadata.name)?.releaseFrom?.crdAnnotation;
    return crd && key !== undefined ? { ...crd, release: releaseIn(crd.metadata.annotations[key]) } : raw;
  }, crdSchema),
);
