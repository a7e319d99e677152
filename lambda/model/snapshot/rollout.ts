import type { Backend } from './backend.ts';
import type { Totals } from './counters.ts';
import type { Metadata } from './metadata.ts';
import { ifRead } from './source.ts';
import { calleesOf, type Callee, type Wired } from './wiring.ts';

/** A webhook that is called more often than this would have been called again since it started. */
const MOST_FAILURES_AT_A_START = 100;
/** The times in objects are cut to whole seconds. */
const TIMESTAMP_STEP_MS = 1_000;

/** Whether the objects show a change since `after` that would explain these calls without a fault. */
export function couldBeRollout(objects: Wired, calls: Totals, after: string): boolean {
  const since = Date.parse(after) - TIMESTAMP_STEP_MS;
  const callees = calleesOf(objects, calls);
  // With no answer to show that it works, a change is as likely the cause. Only a time without pods excuses that.
  return calls.answered > 0
    ? callees.some(({ metadata, backend }) => lastChangeOf(metadata, backend) > since)
    : calls.failed <= MOST_FAILURES_AT_A_START && callees.some((callee) => lackedPods(callee, since));
}

/** When a configuration, its Service or its pods last changed, in milliseconds since the epoch. */
export function lastChangeOf(metadata: Metadata, backend: Backend | undefined): number {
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

/** Whether the webhook may have been registered, at some time after `since`, while no pod was ready. */
function lackedPods({ metadata, backend }: Callee, since: number): boolean {
  const from = Math.max(since, Date.parse(metadata.creationTimestamp ?? ''));
  // A rolling update replaces every pod too, but its Deployment stays Available.
  const statuses = [...(ifRead(backend?.pods) ?? []), ...(ifRead(backend?.workloads) ?? [])].map(
    ({ status }) => status,
  );
  const servingSince = statuses
    .flatMap(({ conditions }) => conditions)
    .filter(({ type, status }) => (type === 'Ready' || type === 'Available') && status === 'True')
    .map(({ lastTransitionTime }) => Date.parse(lastTransitionTime ?? ''));
  if (servingSince.length > 0) return servingSince.every((time) => time > from);
  const endpoints = ifRead(backend?.endpointSlices)?.flatMap((slice) => slice.endpoints);
  return statuses.length > 0 && endpoints?.every(({ conditions }) => conditions.ready === false) === true;
}
