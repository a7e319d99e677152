import type { Pod } from '../../model/snapshot/backend.ts';
import { isLive } from '../../model/snapshot/live-pod.ts';
import type { Labels } from '../../model/snapshot/metadata.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { need } from '../../model/snapshot/source.ts';
import type { Webhook } from '../../model/snapshot/webhook.ts';
import type { CallPath } from './call-path.ts';
import { excludeNamespaces } from './commands.ts';
import { hedged, intercepts, LEADER_ELECTION, type Write } from './intercepts.ts';
import { isOnFargate } from './kubelet.ts';
import type { Edit } from './remedy.ts';
import type { Problem } from './rule.ts';
import type { AdmissionTarget } from './target.ts';

const NODE_LABELS = { 'kubernetes.io/os': 'linux' };

function systemPod(labels: Labels): Write {
  return { operation: 'CREATE', group: '', resource: 'pods', namespace: 'kube-system', labels };
}

/** What a cluster must be able to write to recover. `stops` says which webhook pods could not come back without it. */
export const VITAL_WRITES: {
  what: string;
  write: Write;
  stops: 'all' | 'those that need the CNI' | 'none';
}[] = [
  {
    what: 'kube-system pods',
    write: systemPod({ 'k8s-app': 'aws-node', 'app.kubernetes.io/name': 'aws-node' }),
    stops: 'those that need the CNI',
  },
  { what: 'kube-system pods', write: systemPod({ 'k8s-app': 'kube-proxy' }), stops: 'none' },
  { what: 'kube-system pods', write: systemPod({ 'k8s-app': 'kube-dns' }), stops: 'none' },
  {
    what: 'new nodes',
    write: { operation: 'CREATE', group: '', resource: 'nodes', labels: NODE_LABELS },
    stops: 'all',
  },
  { what: 'leader election leases', write: LEADER_ELECTION, stops: 'all' },
  { what: 'node leases', write: { ...LEADER_ELECTION, namespace: 'kube-node-lease' }, stops: 'all' },
  {
    what: 'node updates',
    write: { operation: 'UPDATE', group: '', resource: 'nodes', labels: NODE_LABELS },
    stops: 'none',
  },
];

/** Whether pods like these need aws-node on their node. */
export function needsCni(pods: Pod[], { cluster }: Snapshot): boolean {
  return cluster.autoMode !== true && !pods.some((pod) => pod.spec.hostNetwork === true || isOnFargate(pod));
}

/** What the webhook is certain to refuse, while it is down, of what it takes to give these pods a new node. */
export function gatedNodeWrites(webhook: Webhook, pods: Pod[], snapshot: Snapshot): Write[] {
  if (webhook.failurePolicy !== 'Fail') return [];
  return VITAL_WRITES.filter(({ stops }) => stops === 'all' || (stops !== 'none' && needsCni(pods, snapshot)))
    .map(({ write }) => write)
    .filter((write) => intercepts(webhook, write, snapshot) && isCertain(webhook, write));
}

export function isCertain(webhook: Webhook, write: Write): boolean {
  return hedged(webhook, [write]).severity !== 'low';
}

/** A risk of deadlock is listed under the deadlock itself, or under the advice to remove its configuration. */
export function underItsOutage({ resource }: AdmissionTarget): Problem['followsFrom'] {
  return ({ rule, problem, resource: { kind, name } }) =>
    kind === resource.kind &&
    name === resource.name &&
    (problem.isDeadlock === true || rule.kind === 'leftover');
}

export function gatedSystemNamespaces(webhook: Webhook, snapshot: Snapshot): string[] {
  return VITAL_WRITES.flatMap(({ write }) =>
    intercepts(webhook, write, snapshot) ? (write.namespace ?? []) : [],
  );
}

/** The first step on a new pod's way to ready that the webhook would refuse while it is down. */
export function gatedOwnWrite(
  webhook: Webhook,
  { reference: { namespace }, backend }: CallPath,
  snapshot: Snapshot,
): Write | undefined {
  if (webhook.failurePolicy !== 'Fail') return undefined;
  // A template says what the next pod will be like, which an old pod may not.
  const templates = need(backend.workloads).map(({ spec }) => spec.template);
  return (templates.length > 0 ? templates : need(backend.pods).filter(isLive))
    .flatMap(({ metadata: { labels } }): Write[] => [
      { operation: 'CREATE', group: '', resource: 'pods', namespace, labels },
      // The scheduler's Binding carries none of the pod's labels, so an objectSelector cannot exempt it.
      { operation: 'CREATE', group: '', resource: 'pods/binding', namespace, labels: {} },
      { operation: 'UPDATE', group: '', resource: 'pods/status', namespace, labels },
    ])
    .find((write) => intercepts(webhook, write, snapshot));
}

export function exemptItself(target: AdmissionTarget, { reference }: CallPath, snapshot: Snapshot): Edit {
  return excludeNamespaces(target, [reference.namespace, ...gatedSystemNamespaces(target.webhook, snapshot)]);
}
