import type { Labels } from './snapshot/metadata.ts';
import { selects } from './snapshot/selector.ts';
import type { AdmissionRule, Webhook } from './snapshot/webhook.ts';

/** A kind of request, in the terms of a webhook's rule. A part that is left out matches any rule. */
export interface RequestKind {
  operation?: string;
  group?: string;
  version?: string;
  /** As in `pods` or `pods/binding`. */
  resource?: string;
  scope?: string;
}

/** Evaluates rules and selectors as the API server does. matchConditions are CEL, and are left to the caller. */
export function isCalledFor(
  webhook: Webhook,
  request: RequestKind,
  /** Of the old and the new object. An objectSelector may match either. */
  labels: Labels[],
  /** Read only if all else matches. Undefined for a cluster-scoped object, which no namespaceSelector exempts. */
  namespaceLabels: () => Labels | undefined,
): boolean {
  if (!webhook.rules.some((rule) => ruleMatches(rule, request))) return false;
  if (!labels.some((set) => selects(webhook.objectSelector, set))) return false;
  const ofNamespace = namespaceLabels();
  return ofNamespace === undefined || selects(webhook.namespaceSelector, ofNamespace);
}

export function ruleMatches(
  rule: AdmissionRule,
  { operation, group, version, resource, scope }: RequestKind,
): boolean {
  return (
    allows(rule.operations, operation) &&
    allows(rule.apiGroups, group) &&
    allows(rule.apiVersions, version) &&
    allows([rule.scope], scope) &&
    (resource === undefined || rule.resources.some((pattern) => namesResource(pattern, resource)))
  );
}

function namesResource(pattern: string, resource: string): boolean {
  const [wanted = '', wantedSubresource = ''] = pattern.split('/');
  const [name = '', subresource = ''] = resource.split('/');
  return allows([wanted], name) && allows([wantedSubresource], subresource);
}

function allows(values: string[], value: string | undefined): boolean {
  return value === undefined || values.includes('*') || values.includes(value);
}
