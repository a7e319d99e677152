import assert from 'node:assert/strict';
import semver from 'semver';
import { createCa, createLeaf, daysFromNow, type Certificate } from '../certificates.ts';
import { eventually } from '../eventually.ts';
import type { Cluster } from '../kubernetes/cluster.ts';
import { crd, customResource, mutatingConfiguration, validatingConfiguration } from './manifests.ts';
import { installOperator, type OperatorOptions } from './operator.ts';

const CORE = 'karpenter.sh';
const AWS = 'karpenter.k8s.aws';
const WEBHOOK_PORT = 8443;

/** The releases that serve both v1beta1 and v1. */
const CONVERTING = '~0.33.6 || ~0.34.7 || ~0.35.6 || ~0.36.3 || ~0.37.1 || ~1.0.0';

const ADMISSION = [
  { name: `defaulting.webhook.provisioners.${CORE}`, path: '/default-resource', group: CORE, in: '<0.19' },
  { name: `validation.webhook.provisioners.${CORE}`, path: '/validate-resource', group: CORE, in: '<0.19' },
  { name: `validation.webhook.config.${CORE}`, path: '/config-validation', in: '<0.19' },
  { name: `validation.webhook.config.${CORE}`, path: `/validate/config.${CORE}`, in: '0.19 - 0.37' },
  { name: `defaulting.webhook.${CORE}`, path: `/default/${CORE}`, group: CORE, in: '0.19 - 0.27.0' },
  { name: `validation.webhook.${CORE}`, path: `/validate/${CORE}`, group: CORE, in: '0.19 - 0.37' },
  { name: `defaulting.webhook.${AWS}`, path: `/default/${AWS}`, group: AWS, in: '0.19 - 0.37' },
  { name: `validation.webhook.${AWS}`, path: `/validate/${AWS}`, group: AWS, in: '0.19 - 0.37' },
];

const SETTINGS_WEBHOOK = {
  rules: [
    { apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['CREATE', 'UPDATE'] },
  ],
  objectSelector: { matchLabels: { 'app.kubernetes.io/part-of': 'karpenter' } },
};

export interface KarpenterOptions extends Pick<OperatorOptions, 'image' | 'pods'> {
  /** The chart's version, without a `v`. It decides the CRDs, the ports and the paths served. */
  version: string;
  namespace?: string;
  release?: string;
  /** The Service that the CRDs name. Left out, the real one. */
  conversionService?: { namespace: string; name: string };
  /** Adds the admission configurations that this version ships. */
  admission?: boolean;
  /** For an upgrade, give the CA of the install that it replaces, and keep that one's objects. */
  ca?: Certificate;
  objects?: boolean;
  /** The chart's `nameOverride`, which changes the application label and the Service's name. */
  nameOverride?: string;
  /** As with `webhook.enabled=false`: the Service loses its port, and charts that can say so set the variable. */
  webhooksOff?: boolean;
  /** The release that the CRDs are from, if not `version`. With `false` they stay as they are. */
  crds?: string | false;
}

/** Karpenter as it stands once its controller has filled in paths and CAs. One install for each cluster. */
export async function installKarpenter(cluster: Cluster, options: KarpenterOptions) {
  const {
    version,
    namespace = 'kube-system',
    release = 'karpenter',
    nameOverride: app = 'karpenter',
  } = options;
  const isIn = (range: string) => semver.satisfies(version, range);
  const name = release.includes(app) ? release : `${release}-${app}`;
  const tag = isIn('<0.35') ? `v${version}` : version;
  const shipped = ADMISSION.filter((webhook) => isIn(webhook.in));
  const conversionPaths = isIn(CONVERTING) ? [CORE, AWS].map(conversionPath) : [];

  const lifetime = { notBefore: daysFromNow(-1), notAfter: daysFromNow(6) };
  const dnsName = `${name}.${namespace}.svc`;
  const ca = options.ca ?? (await createCa({ commonName: dnsName, ...lifetime }));
  const podLabels = { 'app.kubernetes.io/name': app, 'app.kubernetes.io/instance': release };
  const env = [{ name: 'KARPENTER_SERVICE', value: name }];
  if (options.webhooksOff && isIn('~0.32.0 || ~0.37.6 || ~1.0.0'))
    env.push({ name: 'DISABLE_WEBHOOK', value: 'true' });
  const metricsOnly = {
    targetPort: 8080,
    serviceSpec: { ports: [{ name: 'http-metrics', port: 8080 }] },
    container: { env, ports: [{ name: 'http-metrics', containerPort: 8080 }] },
  };
  const operator = await installOperator(cluster, {
    name,
    namespace,
    labels: podLabels,
    annotations: { 'meta.helm.sh/release-name': release, 'meta.helm.sh/release-namespace': namespace },
    image: options.image ?? `public.ecr.aws/karpenter/controller:${tag}`,
    pods: options.pods ?? ['ready', 'ready'],
    port: isIn('<0.29') ? 443 : WEBHOOK_PORT,
    container: { env },
    paths: [...shipped.map(({ path }) => path), ...conversionPaths],
    ca,
    certificate: await createLeaf({ issuer: ca, sans: [dnsName], ...lifetime }),
    ...((isIn('>=1.1') || options.webhooksOff) && metricsOnly),
  });

  // The chart keeps these labels off its pods.
  const labels = {
    ...podLabels,
    'helm.sh/chart': `karpenter-${version}`,
    'app.kubernetes.io/version': version,
    'app.kubernetes.io/managed-by': 'Helm',
  };
  for (const object of [operator.deployment, operator.service]) {
    await cluster.patch(object, { metadata: { labels } });
  }

  const { crds: crdRelease = version } = options;
  const crds = (crdRelease ? kindsOf(crdRelease) : []).map((kind) =>
    crd({
      ...kind,
      conversion:
        kind.versions.length > 1
          ? operator.clientConfig({ ...options.conversionService, path: conversionPath(kind.group) })
          : undefined,
    }),
  );
  await cluster.apply(...crds);
  const objects = crds.map((definition) =>
    customResource(definition, {
      name: definition.spec.names.kind === 'NodeClaim' ? 'default-x7k2p' : 'default',
    }),
  );
  if (options.objects ?? true) await Promise.all(objects.map((object) => cluster.apply(object)));

  const { annotations } = operator.service.metadata;
  const configurations = (options.admission ? shipped : []).map(({ name, path, group }) =>
    (name.startsWith('defaulting') ? mutatingConfiguration : validatingConfiguration)(
      name,
      { clientConfig: operator.clientConfig({ path }), ...(group ? { group } : SETTINGS_WEBHOOK) },
      { labels, annotations },
    ),
  );
  await cluster.apply(...configurations);
  return { ...operator, labels, crds, objects, configurations };
}

const conversionPath = (group: string) => `/conversion/${group}`;

function kindsOf(version: string) {
  if (semver.lt(version, '0.32.0')) {
    return [
      { group: CORE, kind: 'Provisioner', versions: ['v1alpha5'] },
      { group: AWS, kind: 'AWSNodeTemplate', versions: ['v1alpha1'] },
    ];
  }
  const storage = semver.major(version) === 0 ? 'v1beta1' : 'v1';
  const versions = semver.satisfies(version, CONVERTING) ? ['v1', 'v1beta1'] : [storage];
  return [
    { group: CORE, kind: 'NodePool', versions, storage },
    { group: CORE, kind: 'NodeClaim', versions, storage },
    { group: AWS, kind: 'EC2NodeClass', plural: 'ec2nodeclasses', versions, storage },
  ];
}

/** Up to 0.37.4 the controller makes its Namespace the owner of each configuration. */
export async function ownByNamespace(cluster: Cluster, { namespace, configurations }: Karpenter) {
  const { uid } = (await cluster.get(`/api/v1/namespaces/${namespace}`)).metadata;
  const ownerReferences = [{ apiVersion: 'v1', kind: 'Namespace', name: namespace, uid, controller: true }];
  for (const configuration of configurations)
    await cluster.patch(configuration, { metadata: { ownerReferences } });
}

export type Karpenter = Awaited<ReturnType<typeof installKarpenter>>;

/** The main chart's CRDs name kube-system/karpenter wherever it is installed. Resolves once reads fail. */
export async function installKarpenterInWrongNamespace(cluster: Cluster) {
  const karpenter = await installKarpenter(cluster, {
    version: '1.0.0',
    namespace: 'karpenter',
    conversionService: { namespace: 'kube-system', name: 'karpenter' },
  });
  await eventually(async () => {
    const { body } = await cluster.request('GET', `/apis/${CORE}/v1beta1/nodepools/default`);
    assert.match(body.message ?? '', /conversion webhook .* service "karpenter" not found/);
  });
  return karpenter;
}
