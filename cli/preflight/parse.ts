import { LineCounter, parseAllDocuments } from 'yaml';
import * as z from 'zod';
import { InputError, messageOf } from '../../lambda/errors.ts';
import { validate } from '../../lambda/input/validate.ts';
import { namespaceSchema, serviceSchema, workloadSchema } from '../../lambda/snapshot/backend.ts';
import { crdSchema } from '../../lambda/snapshot/crd.ts';
import type { Metadata } from '../../lambda/snapshot/metadata.ts';
import { webhookConfigurationSchema } from '../../lambda/snapshot/webhook.ts';
import { stripColour } from '../strip-colour.ts';
import type { Manifests } from './manifests.ts';
import type { ManifestFile } from './sources.ts';

/** As the YAML library counts them. Rendered manifests use a handful; an expansion bomb needs millions. */
export const MAX_ALIASES = 10_000;

/** Helm prints these above the YAML when it fetches a chart. They become blank, so that line numbers hold. */
const HELM_CHATTER = /^(?:(?:Pulled|Digest): .*\r?\n|\s*\n)+/;

const objectSchema = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  items: z.array(z.unknown()).nullish(),
});

interface Located {
  /** As in "chart.yaml:12". */
  where: string;
  data: unknown;
}

export function parseManifests(files: ManifestFile[], defaultNamespace: string): Manifests {
  const manifests: Manifests = {
    mutating: [],
    validating: [],
    crds: [],
    services: [],
    workloads: [],
    namespaces: [],
  };
  const objects = files.flatMap(documentsOf).flatMap(objectsOf);
  if (objects.length === 0)
    throw new InputError(
      `${files.map(({ name }) => name).join(', ')}: expected Kubernetes objects, found none`,
    );

  for (const { where, object } of objects) {
    // Manifests can hold Secrets, so no value is ever quoted back.
    const as = <Item>(schema: z.ZodType<Item>): Item =>
      validate(schema, withoutNulls(object), `${where}: ${object.kind}`, { showValues: false });
    const namespaced = <Item extends { metadata: Metadata }>(item: Item): Item => ({
      ...item,
      metadata: { ...item.metadata, namespace: item.metadata.namespace ?? defaultNamespace },
    });
    const group = object.apiVersion.includes('/') ? object.apiVersion.split('/')[0] : 'core';
    switch (`${group ?? ''}/${object.kind}`) {
      case 'admissionregistration.k8s.io/MutatingWebhookConfiguration':
        manifests.mutating.push(as(webhookConfigurationSchema));
        break;
      case 'admissionregistration.k8s.io/ValidatingWebhookConfiguration':
        manifests.validating.push(as(webhookConfigurationSchema));
        break;
      case 'apiextensions.k8s.io/CustomResourceDefinition':
        manifests.crds.push(as(crdSchema));
        break;
      case 'core/Service':
        manifests.services.push(namespaced(as(serviceSchema)));
        break;
      case 'core/Namespace':
        manifests.namespaces.push(as(namespaceSchema));
        break;
      case 'apps/Deployment':
      case 'apps/StatefulSet':
      case 'apps/DaemonSet':
        manifests.workloads.push(namespaced(as(workloadSchema)));
    }
  }
  // Of two with one name, the later is applied last. Lookups take the first that they find.
  for (const list of Object.values<unknown[]>({ ...manifests })) list.reverse();
  return manifests;
}

function documentsOf({ name, text }: ManifestFile): Located[] {
  const yaml = stripColour(text).replace(HELM_CHATTER, (chatter) => chatter.replace(/[^\n]/g, ''));
  const lineCounter = new LineCounter();
  const at = (offset: number): string => `${name}:${lineCounter.linePos(offset).line}`;
  // Charts repeat keys, and Kubernetes takes the last.
  return parseAllDocuments(yaml, {
    lineCounter,
    merge: true,
    uniqueKeys: false,
    prettyErrors: false,
  }).flatMap((document): Located[] => {
    const [error] = document.errors;
    if (error)
      throw new InputError(
        `${at(error.pos[0])}: expected valid YAML (${error.code.toLowerCase().replaceAll('_', ' ')})`,
      );
    const where = at(document.contents?.range[0] ?? 0);
    try {
      const data: unknown = document.toJS({ maxAliasCount: MAX_ALIASES });
      return data === null ? [] : [{ where, data }];
    } catch (cause) {
      throw new InputError(`${where}: ${messageOf(cause)}`);
    }
  });
}

function objectsOf({ where, data }: Located): { where: string; object: z.infer<typeof objectSchema> }[] {
  if (Array.isArray(data)) return data.flatMap((item: unknown) => objectsOf({ where, data: item }));
  const object = validate(objectSchema, data, where, { showValues: false });
  return object.kind.endsWith('List') && object.items !== undefined
    ? objectsOf({ where, data: object.items ?? [] })
    : [{ where, object }];
}

/** Templates leave keys with no value, which Kubernetes reads as not set. */
function withoutNulls(object: object): unknown {
  return JSON.parse(
    JSON.stringify(object, (key, value: unknown) =>
      value === null || (key === 'namespace' && value === '') ? undefined : value,
    ),
  );
}
