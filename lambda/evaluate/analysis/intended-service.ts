import type { Service } from '../../model/snapshot/backend.ts';
import { APP_NAME } from '../../model/snapshot/metadata.ts';
import { ifRead } from '../../model/snapshot/source.ts';
import type { ServiceReference } from '../../model/snapshot/webhook.ts';
import { chartRelease } from '../../products/release.ts';
import { distinctiveWords } from './former-workloads.ts';
import { productOf, type Known } from './install.ts';
import { backendOf, type Target } from './target.ts';

interface Candidates {
  /** The Service that was meant, when exactly one fits best. */
  certain: Service | undefined;
  /** All that fit best, or that merely have a similar name. */
  possible: Service[];
}

/** For a missing Service: the same name elsewhere, or else the same application under another name. */
export function intendedService(
  target: Target,
  reference: ServiceReference,
  { snapshot, catalogue }: Known,
): Candidates {
  const { labels } = target.metadata;
  const product = productOf(target, catalogue);
  // Where there are several components, the add-on's name does not say which one was meant.
  const app = (product?.components.length === 0 ? product.appName : undefined) ?? labels[APP_NAME];
  // A nameOverride changes the application label, but not the chart's.
  const isSameApp = ({ metadata }: Service): boolean =>
    [metadata.labels[APP_NAME], chartRelease(metadata)?.chart].includes(app ?? reference.name);
  const isOtherApp = (service: Service): boolean =>
    app !== undefined && APP_NAME in service.metadata.labels && !isSameApp(service);
  const servesPort = ({ spec }: Service): boolean => spec.ports.some(({ port }) => port === reference.port);

  // Many operators call theirs "webhook-service", so such a name alone proves nothing.
  const isTelling = distinctiveWords(reference.name).length > 0;
  const lookalikes = (ifRead(backendOf(snapshot, reference).lookalikes) ?? []).filter(
    (service) => !isOtherApp(service) || (isTelling && service.metadata.name === reference.name),
  );
  const sameName = lookalikes.filter(({ metadata }) => metadata.name === reference.name);
  const best = [
    sameName.filter((service) => isSameApp(service) || (isTelling && !isOtherApp(service))),
    lookalikes.filter(isSameApp),
  ]
    .map((services) => services.filter(servesPort))
    .find((services) => services.length > 0);
  if (best) return { certain: best.length === 1 ? best[0] : undefined, possible: best };
  return { certain: undefined, possible: sameName.length > 0 ? sameName : lookalikes.filter(servesPort) };
}

/** The target as it would be if it called this Service. */
export function pointedAt(target: Target, reference: ServiceReference, { metadata }: Service): Target {
  const service = { ...reference, name: metadata.name, namespace: metadata.namespace ?? '' };
  return { ...target, clientConfig: { ...target.clientConfig, service } };
}
