import { read } from '../../../../lambda/model/snapshot/source.ts';
import { workloadSchemaFor } from '../../../../lambda/products/derive.ts';
import { shippedProducts } from '../../../../lambda/products/load.ts';
import { service, type Changes } from '../build-snapshot.ts';

interface ControllerOptions {
  /** The chart's release, if not the image's. */
  chart?: string;
  image?: string;
  app?: string;
  replicas?: number;
  env?: object[];
}

export function controller(release: string, options: ControllerOptions = {}) {
  const { chart = release, app = 'karpenter', replicas = 2, env } = options;
  const { image = `public.ecr.aws/karpenter/controller:${release}` } = options;
  const labels = {
    'app.kubernetes.io/name': app,
    'app.kubernetes.io/version': chart,
    'helm.sh/chart': `karpenter-${chart}`,
  };
  return workloadSchemaFor(shippedProducts()).parse({
    kind: 'Deployment',
    metadata: { name: app, namespace: 'billing', labels },
    spec: { replicas, template: { spec: { containers: [{ name: 'controller', image, env }] } } },
  });
}

const KINDS = [
  ['NodePool', 'nodepools', 'karpenter.sh'],
  ['NodeClaim', 'nodeclaims', 'karpenter.sh'],
  ['EC2NodeClass', 'ec2nodeclasses', 'karpenter.k8s.aws'],
];

/** The first version is the storage version. */
export const crds = (versions: string[], { storedVersions = versions.slice(0, 1), spec = {} } = {}) =>
  KINDS.map(([kind, plural, group]) => ({
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind, plural },
      scope: 'Cluster',
      versions: versions.map((name, index) => ({ name, served: true, storage: index === 0 })),
      ...spec,
    },
    status: { storedVersions },
  }));

/** A cluster with these controllers and CRDs. */
export const cluster = (controllers: object[], definitions: object[], snapshot = {}): Changes => ({
  snapshot: { controllers: read(controllers), crds: read(definitions), ...snapshot },
});

/** The NodePool CRD alone, converted by the base snapshot's Service with this controller behind it. */
export function converting(workload: object, clientConfig: object, storedVersions = ['v1']): Changes {
  const webhook = { clientConfig: { service: { namespace: 'billing', name: 'hook' }, ...clientConfig } };
  const [nodePools] = crds(['v1', 'v1beta1'], {
    storedVersions,
    spec: { conversion: { strategy: 'Webhook', webhook } },
  });
  return { workloads: [workload], ...cluster([workload], [nodePools], { validating: read([]) }) };
}

/** The base snapshot's configuration under one of Karpenter's names, with this controller behind it. */
export const admitting = (workload: object, metadata = {}): Changes => ({
  metadata: { name: 'validation.webhook.karpenter.sh', ...metadata },
  workloads: [workload],
});

export const METRICS_ONLY = service({}, { ports: [{ name: 'http-metrics', port: 8080 }] });
export const WEBHOOKS_OFF = [{ name: 'DISABLE_WEBHOOK', value: 'true' }];
