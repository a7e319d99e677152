import { unique } from '../../lists.ts';
import { lookupBy } from '../../memoize.ts';
import type { Finding, Resource } from '../../model/finding.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { ifRead } from '../../model/snapshot/source.ts';
import { listedTargets, type Target } from './target.ts';

const keyOf = ({ kind, name }: Resource): string => `${kind} ${name}`;
const targetsOn = lookupBy(({ resource }: Target) => keyOf(resource));
const WORKLOADS = ['Deployment', 'StatefulSet', 'DaemonSet'];

/** Adds where the resource's backend runs, which says whose it is. Where its requests come from does not. */
export function withNamespaces(finding: Finding, snapshot: Snapshot): Finding {
  const namespaces = unique(namespacesBehind(finding.resource, snapshot));
  return namespaces.length > 0 ? { ...finding, namespaces } : finding;
}

function namespacesBehind(resource: Resource, snapshot: Snapshot): string[] {
  const { kind, name } = resource;
  if (WORKLOADS.includes(kind)) return name.split('/').slice(0, -1);
  const services =
    kind === 'APIService'
      ? [ifRead(snapshot.apiServices)?.find(({ metadata }) => metadata.name === name)?.spec.service]
      : targetsOn(listedTargets(snapshot), keyOf(resource)).map(({ clientConfig }) => clientConfig.service);
  return services.flatMap((service) => service?.namespace ?? []);
}
