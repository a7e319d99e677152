import type { Service } from '../../snapshot/backend.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { ifRead } from '../../snapshot/source.ts';
import type { ServiceReference } from '../../snapshot/webhook.ts';
import { backendOf, type Target } from './target.ts';

const APP_NAME = 'app.kubernetes.io/name';

export interface Candidates {
  /** The Service that was meant, when exactly one fits best. */
  certain: Service | undefined;
  /** All that fit best, or that merely have a similar name. */
  possible: Service[];
}

/** For a missing Service: the same name elsewhere, or else the same application under another name. */
export function intendedService(target: Target, reference: ServiceReference, snapshot: Snapshot): Candidates {
  const lookalikes = ifRead(backendOf(snapshot, reference).lookalikes) ?? [];
  const servesPort = ({ spec }: Service): boolean => spec.ports.some(({ port }) => port === reference.port);
  const app = target.metadata.labels[APP_NAME];
  const isOtherApp = ({ metadata: { labels } }: Service): boolean =>
    app !== undefined && (labels[APP_NAME] ?? app) !== app;

  // Many operators call theirs "webhook-service", so a name alone does not outweigh a label.
  const sameName = lookalikes.filter((service) => service.metadata.name === reference.name);
  const sameApp = lookalikes.filter(({ metadata }) => metadata.labels[APP_NAME] === (app ?? reference.name));
  const best = [sameName.filter((service) => !isOtherApp(service)), sameApp]
    .map((services) => services.filter(servesPort))
    .find((services) => services.length > 0);
  if (best) return { certain: best.length === 1 ? best[0] : undefined, possible: best };
  return { certain: undefined, possible: sameName.length > 0 ? sameName : lookalikes.filter(servesPort) };
}
