import { isCalledFor } from '../../model/admission.ts';
import type { Evidence } from '../../model/finding.ts';
import type { Labels } from '../../model/snapshot/metadata.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { need } from '../../model/snapshot/source.ts';
import type { Webhook } from '../../model/snapshot/webhook.ts';
import { namespaceOf } from './target.ts';

export interface Write {
  operation: 'CREATE' | 'UPDATE' | 'DELETE';
  group: string;
  /** As in `pods` or `pods/binding`. */
  resource: string;
  /** v1 unless given. */
  version?: string;
  /** Absent for a cluster-scoped object. */
  namespace?: string;
  labels: Labels;
}

export function intercepts(webhook: Webhook, write: Write, snapshot: Snapshot): boolean {
  const { namespace, version = 'v1' } = write;
  const request = { ...write, version, scope: namespace === undefined ? 'Cluster' : 'Namespaced' };
  return isCalledFor(webhook, request, [write.labels], () => {
    if (namespace === undefined) return undefined;
    const source = namespaceOf(snapshot, namespace);
    return { 'kubernetes.io/metadata.name': namespace, ...(source && need(source)?.metadata.labels) };
  });
}

/** A matchCondition may exempt the very request in question, so it lowers what can be claimed. */
export function hedged({ matchConditions }: Webhook): { severity: 'medium' | 'low'; evidence: Evidence[] } {
  if (matchConditions.length === 0) return { severity: 'medium', evidence: [] };
  return {
    severity: 'low',
    evidence: [
      { field: 'matchConditions (not evaluated)', value: matchConditions.map(({ name }) => name).join(', ') },
    ],
  };
}

export const LEADER_ELECTION: Write = {
  operation: 'UPDATE',
  group: 'coordination.k8s.io',
  resource: 'leases',
  namespace: 'kube-system',
  labels: {},
};
