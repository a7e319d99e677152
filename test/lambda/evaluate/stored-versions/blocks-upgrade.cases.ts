import { read } from '../../../../lambda/model/snapshot/source.ts';
import { ruleTable } from '../rule-table.ts';
import { migrating } from './migration.ts';

function storing(name: string, storedVersions: string[], old = storedVersions[0]) {
  const [plural, ...group] = name.split('.');
  const versions = [old, 'v1'].map((version) => ({
    name: version,
    served: true,
    storage: version === storedVersions.at(-1),
  }));
  const spec = { group: group.join('.'), names: { plural, kind: 'Thing' }, scope: 'Namespaced', versions };
  return { snapshot: { crds: read([{ metadata: { name }, spec, status: { storedVersions } }]) } };
}

const removed = (release: string, name: string, version: string) => ({
  name: `${version} of ${name}`,
  given: storing(name, [version, 'v1']),
  severity: 'medium' as const,
  cause: `${release} removes ${version}`,
  commands: migrating(name.replace('.', '.v1.'), name, 'v1'),
});

export default ruleTable('stored-version-blocks-upgrade', {
  bad: [
    removed('Karpenter 1.1.0', 'nodepools.karpenter.sh', 'v1beta1'),
    removed('Flux 2.7.0', 'buckets.source.toolkit.fluxcd.io', 'v1beta1'),
    removed('Flux 2.8.0', 'buckets.source.toolkit.fluxcd.io', 'v1beta2'),
    removed('cert-manager 1.7.0', 'orders.acme.cert-manager.io', 'v1alpha3'),
    removed('Gateway API 1.2.0', 'grpcroutes.gateway.networking.k8s.io', 'v1alpha2'),
  ],
  good: [
    {
      name: 'a version that no known release removes',
      given: storing('gateways.gateway.networking.k8s.io', ['v1beta1', 'v1']),
    },
    {
      name: "another project in cert-manager's domain",
      given: storing('bundles.trust.cert-manager.io', ['v1beta1', 'v1']),
    },
  ],
  quiet: [{ name: 'a migrated CRD', given: storing('buckets.source.toolkit.fluxcd.io', ['v1'], 'v1beta1') }],
});
