/** A release that takes versions out of its CRDs, and is therefore refused while one is listed as stored. */
interface Removal {
  release: string;
  /** Matches the CRD's name. */
  crds: RegExp;
  versions: string[];
  /** The project's own way to migrate. */
  tool?: string;
}

const GATEWAY = String.raw`\.gateway\.networking\.k8s\.io$`;

// From the CRD files at each project's release tags.
const REMOVALS: readonly Removal[] = [
  {
    release: 'Karpenter 1.1.0',
    crds: /^(nodepools|nodeclaims)\.karpenter\.sh$|^ec2nodeclasses\.karpenter\.k8s\.aws$/,
    versions: ['v1beta1'],
    tool: 'Karpenter 1.0.6 or later with webhooks on',
  },
  {
    release: 'External Secrets 0.16.0',
    crds: /^(externalsecrets|secretstores|clustersecretstores)\.external-secrets\.io$/,
    versions: ['v1alpha1'],
  },
  {
    release: 'Flux 2.7.0',
    crds: /\.(source|kustomize|notification)\.toolkit\.fluxcd\.io$/,
    versions: ['v1beta1'],
    tool: 'flux migrate',
  },
  {
    release: 'Flux 2.7.0',
    crds: /\.helm\.toolkit\.fluxcd\.io$/,
    versions: ['v2beta1'],
    tool: 'flux migrate',
  },
  {
    release: 'Flux 2.8.0',
    crds: /\.(source|kustomize)\.toolkit\.fluxcd\.io$/,
    versions: ['v1beta2'],
    tool: 'flux migrate',
  },
  {
    release: 'Flux 2.8.0',
    crds: /\.helm\.toolkit\.fluxcd\.io$/,
    versions: ['v2beta2'],
    tool: 'flux migrate',
  },
  {
    release: 'cert-manager 1.7.0',
    crds: /^\w+\.(acme\.)?cert-manager\.io$/,
    versions: ['v1alpha2', 'v1alpha3', 'v1beta1'],
    tool: 'cmctl upgrade migrate-api-version',
  },
  {
    release: 'Gateway API 1.0.0',
    crds: new RegExp(`^(gatewayclasses|gateways|httproutes)${GATEWAY}`),
    versions: ['v1alpha2'],
  },
  { release: 'Gateway API 1.1.0', crds: new RegExp(`^backendtlspolicies${GATEWAY}`), versions: ['v1alpha2'] },
  {
    release: 'Gateway API 1.2.0',
    crds: new RegExp(`^(grpcroutes|referencegrants)${GATEWAY}`),
    versions: ['v1alpha2'],
  },
  {
    release: 'Kyverno 1.13.0',
    crds: /^(policyexceptions|cleanuppolicies)\.kyverno\.io$/,
    versions: ['v2alpha1'],
    tool: "the chart's migration hook",
  },
  { release: 'Cluster API 1.13.0', crds: /^\w+\.cluster\.x-k8s\.io$/, versions: ['v1alpha3', 'v1alpha4'] },
];

/** The earliest known release that removes one of these versions from a CRD. */
export function removalOf(crdName: string, versions: string[]): (Removal & { version: string }) | undefined {
  return REMOVALS.flatMap((removal) =>
    versions
      .filter((version) => removal.versions.includes(version) && removal.crds.test(crdName))
      .map((version) => ({ ...removal, version })),
  )[0];
}
