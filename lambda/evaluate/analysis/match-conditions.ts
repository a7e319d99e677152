import { Environment } from '@marcbachmann/cel-js';
import type { Labels } from '../../model/snapshot/metadata.ts';
import type { Webhook } from '../../model/snapshot/webhook.ts';

/** What is known of a request. A condition that depends on anything else is undecided. */
export interface KnownRequest {
  operation: string;
  group: string;
  version?: string;
  /** As in `pods` or `pods/binding`. */
  resource: string;
  namespace?: string;
  /** Some of the object's labels. */
  labels: Labels;
}

interface User {
  username: string;
  groups: string[];
}

const KINDS: Record<string, string | undefined> = {
  pods: 'Pod',
  'pods/status': 'Pod',
  'pods/binding': 'Binding',
  nodes: 'Node',
  leases: 'Lease',
};

const user = (username: string, ...groups: string[]): User => ({
  username,
  groups: [...groups, 'system:authenticated'],
});
const SCHEDULER = user('system:kube-scheduler');
/** Two unlike nodes, so that a condition on one node's name or on an optional group stays undecided. */
const KUBELETS = [
  user('system:node:ip-10-0-0-1.ec2.internal', 'system:bootstrappers', 'system:nodes'),
  user('system:node:i-0123456789abcdef0', 'system:nodes'),
];
const POD_CONTROLLERS = ['replicaset-controller', 'daemon-set-controller', 'statefulset-controller'].map(
  (name) =>
    user(
      `system:serviceaccount:kube-system:${name}`,
      'system:serviceaccounts',
      'system:serviceaccounts:kube-system',
    ),
);

/** The library has no cost limit, and its regular expressions are not RE2's, so these could run for ever. */
const LOOP = /\.\s*(?:all|exists|exists_one|map|filter|bind)\s*\(/g;
const MOST_LOOPS = 2;
const REGULAR_EXPRESSION = /\bmatches\s*\(/;

const environment = new Environment({
  unlistedVariablesAreDyn: true,
  homogeneousAggregateLiterals: false,
  enableOptionalTypes: true,
  limits: { maxAstNodes: 500 },
});

/** Whether the matchConditions let a request through to the webhook. Undefined if that cannot be decided. */
export function meetsConditions({ matchConditions }: Webhook, request: KnownRequest): boolean | undefined {
  if (matchConditions.length === 0) return true;
  const [first, ...others] = sendersOf(request).map((sender) => {
    const variables = variablesOf(request, sender);
    const results = matchConditions.map(({ expression }) => evaluate(expression, variables));
    if (results.includes(false)) return false;
    return results.includes(undefined) ? undefined : true;
  });
  return others.every((other) => other === first) ? first : undefined;
}

/** Who makes the writes that a cluster needs to recover. */
function sendersOf({ operation, resource, namespace }: KnownRequest): (User | undefined)[] {
  if (namespace === undefined && resource !== 'nodes') return [undefined];
  if (resource === 'pods' && operation === 'CREATE') return POD_CONTROLLERS;
  if (resource === 'pods/binding') return [SCHEDULER];
  if (resource === 'leases' && namespace === 'kube-system')
    return [user('system:kube-controller-manager'), SCHEDULER];
  return ['nodes', 'pods/status'].includes(resource) || namespace === 'kube-node-lease'
    ? KUBELETS
    : [undefined];
}

function variablesOf(request: KnownRequest, sender: User | undefined): Record<string, unknown> {
  const { operation, group, version = 'v1', namespace, labels } = request;
  const [resource, subResource] = request.resource.split('/');
  const kind = KINDS[request.resource];
  const groupVersionResource = partial({ group, version, resource });
  const groupVersionKind = partial({ group, version, kind });
  return {
    request: partial({
      operation,
      namespace,
      subResource,
      resource: groupVersionResource,
      requestResource: groupVersionResource,
      kind: groupVersionKind,
      requestKind: groupVersionKind,
      userInfo: partial({ ...sender }),
    }),
    object: partial(
      operation === 'DELETE' ? {} : { kind, metadata: partial({ namespace, labels: partial(labels) }) },
    ),
  };
}

/** An object with more fields than these. To ask after another is an error, which CEL's && and || treat as unknown. */
function partial(known: Record<string, unknown>): object {
  const unknown = (): never => {
    throw new Error('not known');
  };
  const isKnown = (key: string | symbol): boolean =>
    typeof key === 'symbol' || key === 'constructor' || known[key] !== undefined;
  return new Proxy(known, {
    get: (target, key): unknown => (isKnown(key) ? Reflect.get(target, key) : unknown()),
    has: (target, key) => (isKnown(key) ? Reflect.has(target, key) : unknown()),
    getOwnPropertyDescriptor: (target, key) =>
      isKnown(key) ? Reflect.getOwnPropertyDescriptor(target, key) : unknown(),
    // The library reads the first key to learn a map's type. Whatever reads them all meets the last, and fails.
    ownKeys: (target) => [...Object.keys(target).filter(isKnown), 'and others'],
  });
}

function evaluate(expression: string, variables: Record<string, unknown>): boolean | undefined {
  if (REGULAR_EXPRESSION.test(expression) || (expression.match(LOOP) ?? []).length > MOST_LOOPS)
    return undefined;
  try {
    const result: unknown = environment.evaluate(expression, variables);
    return typeof result === 'boolean' ? result : undefined;
  } catch {
    // It needs a field that is not known, or a function that only Kubernetes has.
    return undefined;
  }
}
