import type { Evidence } from '../../model/finding.ts';
import type { Labels } from '../../model/snapshot/metadata.ts';
import { selects } from '../../model/snapshot/selector.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { need } from '../../model/snapshot/source.ts';
import type { AdmissionRule, Webhook } from '../../model/snapshot/webhook.ts';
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

/** Evaluates rules and selectors as the API server does. matchConditions are CEL, and are left to the caller. */
export function intercepts(webhook: Webhook, write: Write, snapshot: Snapshot): boolean {
  if (
    !webhook.rules.some((rule) => ruleMatches(rule, write)) ||
    !selects(webhook.objectSelector, write.labels)
  )
    return false;
  // A namespaceSelector never exempts a cluster-scoped object.
  if (write.namespace === undefined) return true;
  const source = namespaceOf(snapshot, write.namespace);
  const labels = (source && need(source)?.metadata.labels) ?? {};
  return selects(webhook.namespaceSelector, { 'kubernetes.io/metadata.name': write.namespace, ...labels });
}

function ruleMatches(
  rule: AdmissionRule,
  { operation, group, version = 'v1', resource, namespace }: Omit<Write, 'labels'>,
): boolean {
  const has = (values: string[], value: string): boolean => values.includes('*') || values.includes(value);
  const [name, subresource = ''] = resource.split('/');
  return (
    has(rule.operations, operation) &&
    has(rule.apiGroups, group) &&
    has(rule.apiVersions, version) &&
    rule.resources.some((pattern) => {
      const [wanted = '', wantedSubresource = ''] = pattern.split('/');
      return has([wanted], name ?? '') && has([wantedSubresource], subresource);
    }) &&
    has([rule.scope], namespace === undefined ? 'Cluster' : 'Namespaced')
  );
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
