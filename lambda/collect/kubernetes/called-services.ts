import { groupBy, unique } from '../../lists.ts';
import { conversionWebhook } from '../../model/snapshot/crd.ts';
import { fullName, type Metadata } from '../../model/snapshot/metadata.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { ifRead } from '../../model/snapshot/source.ts';
import type { ServiceReference } from '../../model/snapshot/webhook.ts';

export interface WantedService {
  namespace: string;
  name: string;
  /** Values of `app.kubernetes.io/name` that the intended Service may carry, should this one be missing. */
  appNames: string[];
}

/** Every Service that the API server calls, each once. */
export function calledServices(
  objects: Pick<Snapshot, 'mutating' | 'validating' | 'crds' | 'apiServices'>,
): WantedService[] {
  const called = (metadata: Metadata, service: ServiceReference | null | undefined): WantedService[] => {
    if (!service) return [];
    const appNames = [service.name, metadata.labels['app.kubernetes.io/name'] ?? service.name];
    return [{ namespace: service.namespace, name: service.name, appNames }];
  };
  const calls = [
    ...[...(ifRead(objects.mutating) ?? []), ...(ifRead(objects.validating) ?? [])].flatMap(
      ({ metadata, webhooks }) =>
        webhooks.flatMap(({ clientConfig }) => called(metadata, clientConfig.service)),
    ),
    ...(ifRead(objects.crds) ?? []).flatMap((crd) => called(crd.metadata, conversionWebhook(crd)?.service)),
    ...(ifRead(objects.apiServices) ?? []).flatMap(({ metadata, spec }) => called(metadata, spec.service)),
  ];
  return groupBy(calls, fullName).map((same) => ({
    ...same[0],
    appNames: unique(same.flatMap(({ appNames }) => appNames)),
  }));
}
