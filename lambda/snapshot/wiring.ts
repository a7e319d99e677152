import { sha256 } from '../sha256.ts';
import type { Totals } from './counters.ts';
import { conversionWebhook } from './crd.ts';
import type { Snapshot } from './snapshot.ts';
import { ifRead } from './source.ts';
import type { ClientConfig, Webhook } from './webhook.ts';

type Objects = Pick<Snapshot, 'mutating' | 'validating' | 'crds' | 'backends'>;
type Counted = Pick<Totals, 'type' | 'name'>;

/** The targets that a counter may be counting. */
export function clientConfigsOf(objects: Objects, { type, name }: Counted): ClientConfig[] {
  if (type === 'mutating' || type === 'validating')
    return webhooksOf(objects, { type, name }).map(({ clientConfig }) => clientConfig);
  const crd = ifRead(objects.crds)?.find(({ metadata }) => metadata.name === name);
  return [crd && conversionWebhook(crd)].filter((clientConfig) => clientConfig !== undefined);
}

function webhooksOf(objects: Objects, { type, name }: Counted): Webhook[] {
  const configurations = type === 'mutating' || type === 'validating' ? ifRead(objects[type]) : undefined;
  return (configurations ?? [])
    .flatMap(({ webhooks }) => webhooks)
    .filter((webhook) => webhook.name === name);
}

/** Changes when the target, its CA, its pods or its matchConditions do. Undefined when that cannot be known. */
export function wiringOf(objects: Objects, counted: Counted): string | undefined {
  const parts: unknown[] = [];
  for (const { service, url, caBundle } of clientConfigsOf(objects, counted)) {
    const backend = objects.backends.find(
      ({ namespace, name }) => namespace === service?.namespace && name === service.name,
    );
    if (
      backend &&
      [backend.service, backend.endpointSlices, backend.pods].some(({ status }) => status !== 'read')
    )
      return undefined;
    const ready = ifRead(backend?.endpointSlices)?.flatMap(({ endpoints, ports }) =>
      endpoints
        .filter(({ conditions }) => conditions.ready !== false)
        .map(({ addresses }) => JSON.stringify([addresses, ports])),
    );
    const pods = ifRead(backend?.pods)?.map(({ metadata }) => metadata.name);
    parts.push([url, service, caBundle, ifRead(backend?.service)?.spec.ports, ready?.sort(), pods?.sort()]);
  }
  // A mended matchCondition may never match again, and then no answer would clear its errors.
  parts.push(...webhooksOf(objects, counted).flatMap(({ matchConditions }) => matchConditions));
  return parts.length > 0 ? sha256(JSON.stringify(parts)).slice(0, 16) : undefined;
}
