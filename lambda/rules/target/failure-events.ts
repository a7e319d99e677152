import type { FailureEvent } from '../../snapshot/event.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { ifRead } from '../../snapshot/source.ts';
import { clientConfigsOf } from '../../snapshot/wiring.ts';
import { classifyCallError } from '../call-errors.ts';
import { callCounts } from './call-counts.ts';
import { backendOf, type Target } from './target.ts';

/** The objects show these faults directly, so an event about one adds no verdict of its own. */
const SEEN_IN_OBJECTS = new Set([
  'service-not-found',
  'port-not-found',
  'unsupported-service-type',
  'no-endpoints',
]);

export function eventsAbout(target: Target, snapshot: Snapshot): FailureEvent[] {
  return (ifRead(snapshot.events) ?? []).filter(({ message }) =>
    target.type === 'conversion'
      ? message.startsWith(`conversion webhook for ${target.crd.spec.group}/`) &&
        message.includes(`Kind=${target.crd.spec.names.kind} `)
      : message.startsWith(`failed calling webhook "${target.webhook.name}"`),
  );
}

/** Whether an event is about the target as it is now, and not about a namesake or an earlier state. */
export function isCurrent({ message, lastSeen }: FailureEvent, target: Target, snapshot: Snapshot): boolean {
  return (
    couldBeAbout(target, message, snapshot) &&
    !SEEN_IN_OBJECTS.has(classifyCallError(message)?.kind ?? '') &&
    Date.parse(lastSeen) >= lastChange(target, snapshot)
  );
}

function couldBeAbout(target: Target, message: string, snapshot: Snapshot): boolean {
  const called = /Post "(https:[^"?]+)/.exec(message)?.[1];
  if (called !== undefined && called.replace(/\/$/, '') !== urlOf(target).replace(/\/$/, '')) return false;
  if (target.type === 'conversion') return true;
  const { name, failurePolicy } = target.webhook;
  // A call that fails open is reported to nobody.
  if (failurePolicy === 'Ignore') return false;
  // A mutating and a validating webhook often share a name. The error has no type, but the counters do.
  const otherType = target.type === 'mutating' ? 'validating' : 'mutating';
  const twins = clientConfigsOf(snapshot, { type: otherType, name });
  const isAmbiguous = twins.some(
    (clientConfig) => called === undefined || urlOf({ clientConfig }) === urlOf(target),
  );
  return !isAmbiguous || (callCounts(ifRead(snapshot.counters) ?? [], target.type, name)?.failed ?? 0) > 0;
}

function urlOf({ clientConfig: { service, url = '' } }: Pick<Target, 'clientConfig'>): string {
  return service
    ? `https://${service.name}.${service.namespace}.svc:${service.port}${service.path ?? ''}`
    : url;
}

/** When the configuration, its Service or its pods last changed, in milliseconds since the epoch. */
export function lastChange({ metadata, clientConfig: { service } }: Target, snapshot: Snapshot): number {
  const backend = service && backendOf(snapshot, service);
  const written = [...metadata.managedFields, ...(ifRead(backend?.service)?.metadata.managedFields ?? [])];
  const times = [
    ...written.filter(({ subresource }) => subresource === undefined).map(({ time }) => time),
    ...(ifRead(backend?.pods) ?? []).flatMap((pod) => [
      pod.metadata.creationTimestamp,
      // A restart keeps the pod, but can load a new certificate.
      ...pod.status.containerStatuses.map(({ state }) => state.running?.startedAt),
    ]),
  ];
  return Math.max(0, ...times.flatMap((time) => (time ? Date.parse(time) : [])));
}
