import { isLive } from '../../model/snapshot/live-pod.ts';
import type { Labels } from '../../model/snapshot/metadata.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { need } from '../../model/snapshot/source.ts';
import type { Webhook } from '../../model/snapshot/webhook.ts';
import type { CallPath } from './call-path.ts';
import { excludeNamespaces } from './commands.ts';
import { intercepts, LEADER_ELECTION, type Write } from './intercepts.ts';
import type { Edit } from './remedy.ts';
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
