import { all, NAME, rule, where } from './dangers-add-ons.ts';

const ANY = [rule('*', ['*/*'], ['*'])];
const core = (resources: string[], more = {}) => ({ rules: [rule('', resources, ['*'], more)] });
const leases = (more: object) => ({ rules: [rule('coordination.k8s.io', ['leases'], ['UPDATE'], more)] });

/** Rules and selectors on which `intercepts` and the API server must agree. */
export const SCOPES: object[] = [
  { rules: [] },
  { rules: ANY },
  { rules: [rule('*', ['*'], ['UPDATE'])] },
  { rules: [rule('apps', ['*'], ['*'])] },
  ...[
    ['pods'],
    ['pods/*'],
    ['pods/status'],
    ['pods/binding'],
    ['*'],
    ['*/status'],
    ['nodes', 'pods/exec'],
  ].map((resources) => core(resources)),
  core(['*'], { scope: 'Cluster' }),
  core(['*/*'], { scope: 'Namespaced' }),
  core(['pods'], { apiVersions: ['v1beta1'] }),
  leases({ apiVersions: ['v1'] }),
  leases({ apiVersions: ['v1beta1'] }),
  { ...leases({ apiVersions: ['v1beta1'] }), matchPolicy: 'Exact' },
  ...[
    { matchLabels: { team: 'shop' } },
    all(where('team', 'In', 'shop', 'bank')),
    all(where('team', 'NotIn', 'shop')),
    all(where('team', 'Exists')),
    all(where('team', 'DoesNotExist')),
    all(where('constructor', 'Exists')),
    all(where('empty', 'In', '')),
    all(where(NAME, 'NotIn', 'kube-system')),
    { matchLabels: { team: 'shop' }, ...all(where('empty', 'DoesNotExist')) },
  ].flatMap((selector) => [
    { rules: ANY, namespaceSelector: selector },
    { rules: ANY, objectSelector: selector },
  ]),
];
