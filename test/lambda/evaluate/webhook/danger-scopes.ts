export const NAME = 'kubernetes.io/metadata.name';

export const on = (resources: string[], { group = '', operation = 'CREATE', version = 'v1' } = {}) => ({
  rules: [{ operations: [operation], apiGroups: [group], apiVersions: [version], resources }],
});
export const PODS = on(['pods']);
export const LEASES = on(['leases'], { group: 'coordination.k8s.io', operation: 'UPDATE' });
export const CONDITIONAL = {
  matchConditions: [{ name: 'some', expression: 'has(object.metadata.annotations)' }],
};

export const notIn = (key: string, ...values: string[]) => ({
  matchExpressions: [{ key, operator: 'NotIn', values }],
});

/** A cluster with one webhook that has all these fields. */
export const webhook = (...fields: object[]) => ({ webhooks: [Object.assign({}, ...fields)] });

export const patching = (fields: object) => [
  `kubectl patch validatingwebhookconfiguration/billing -p '${JSON.stringify({ webhooks: [{ name: 'check.example.com', ...fields }] })}'`,
];

/** The patch that leaves one NotIn expression for each list of namespaces. */
export const excluding = (...lists: string[][]) =>
  patching({
    namespaceSelector: {
      matchLabels: {},
      matchExpressions: lists.flatMap((names) => notIn(NAME, ...names).matchExpressions),
    },
  });
