import { stringify } from 'yaml';

/** A kubeconfig whose one context, cluster and user share a name. */
export const kubeconfigText = (cluster: object, user: object, name = 'lab') =>
  stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster }],
    users: [{ name, user }],
  });
