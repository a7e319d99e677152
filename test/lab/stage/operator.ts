import assert from 'node:assert/strict';
import { caBundle, createCa, createLeaf, type Certificate } from '../certificates.ts';
import { eventually } from '../eventually.ts';
import { newPodAddress } from '../host/network.ts';
import type { Manifest } from '../kubernetes/api.ts';
import type { Cluster } from '../kubernetes/cluster.ts';
import { namespace as namespaceManifest } from './manifests.ts';
import { endpointsOf, NODE_NAME, podOf, podStatus, replicaSetOf, type PodState } from './pods.ts';
import { startWebhookServer, type WebhookServerOptions } from './webhook-server.ts';

export interface OperatorOptions extends Pick<WebhookServerOptions, 'behaviour' | 'paths' | 'convert'> {
  name: string;
  namespace?: string;
  serviceName?: string;
  image?: string;
  /** For the Deployment, its Pods and the Service. */
  labels?: Record<string, string>;
  /** For the Deployment and the Service. */
  annotations?: Record<string, string>;
  pods?: PodState[];
  port?: number;
  targetPort?: number;
  ca?: Certificate;
  certificate?: Certificate;
  /** Fields laid over the defaults. */
  serviceSpec?: object;
  podSpec?: object;
  container?: object;
}

/** A Deployment behind a Service, whose ready pods really answer webhook calls. It stops with the cluster. */
export async function installOperator(cluster: Cluster, options: OperatorOptions) {
  const { name, namespace = name, serviceName = name, port = 443, targetPort = 8443 } = options;
  const settings = { ...options, namespace, serviceName, port, targetPort };
  const dnsName = `${serviceName}.${namespace}.svc`;
  const ca = options.ca ?? (await createCa({ commonName: `${name}-ca` }));
  const certificate = options.certificate ?? (await createLeaf({ issuer: ca, sans: [dnsName] }));
  const server = await startWebhookServer({ ...options, certificate, port: targetPort, addresses: [] });
  cluster.defer(server.stop);

  const { deployment, service } = operatorManifests(settings);
  const node = { apiVersion: 'v1', kind: 'Node', metadata: { name: NODE_NAME } };
  for (const shared of [node, namespaceManifest(namespace)]) {
    if ((await cluster.read(shared)).status === 404) await cluster.apply(shared);
  }
  const [storedService] = await cluster.apply(service);

  const addresses: string[] = [];
  const stagePods = cluster.controllers ? actAsKubelet : actAsControllers;
  let staged: Manifest[] = [];

  /** Scales to one pod for each state given. Only ready pods listen. */
  async function setPods(states: PodState[]) {
    while (addresses.length < states.length) addresses.push(newPodAddress());
    await server.start(addresses.filter((_, index) => states[index] === 'ready'));
    await cluster.remove(...staged.filter(({ kind }) => kind === 'Pod'));
    deployment.spec.replicas = states.length;
    staged = await stagePods(cluster, { deployment, service: storedService, states, addresses, targetPort });
  }

  /** Starts the pods that something else has scaled up, without touching the Deployment. Needs the controllers. */
  async function startPods(count: number) {
    while (addresses.length < count) addresses.push(newPodAddress());
    await server.start(addresses.slice(0, count));
    await runPods(cluster, { deployment, states: Array(count).fill('ready'), addresses });
  }

  /** Takes away the server, the workload and the Service. Webhook configurations and CRDs stay behind. */
  async function uninstall() {
    await setPods([]);
    await cluster.remove(deployment, ...staged.splice(0), service);
  }

  /** Overrides are fields of the Service reference, and `caBundle`. */
  function clientConfig({ caBundle: bundle = caBundle(ca), ...reference } = {}) {
    return { service: { namespace, name: serviceName, port, path: '/', ...reference }, caBundle: bundle };
  }

  await setPods(options.pods ?? ['ready']);
  const group = `${name}.lab.test`;
  return {
    name,
    namespace,
    group,
    dnsName,
    ca,
    server,
    deployment,
    service,
    clientConfig,
    setPods,
    startPods,
    uninstall,
  };
}

function operatorManifests(options: OperatorOptions) {
  const { name, namespace, serviceName, port, targetPort, annotations } = options;
  const selector = { 'app.kubernetes.io/name': name, 'app.kubernetes.io/instance': name };
  const labels = { ...selector, ...options.labels };
  const matchLabels = Object.fromEntries(Object.keys(selector).map((key) => [key, labels[key]]));
  const container = {
    name: 'controller',
    image: options.image ?? `registry.example/${name}:1.0.0`,
    ports: [{ name: 'https-webhook', containerPort: targetPort }],
    ...options.container,
  };
  return {
    deployment: {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name, namespace, labels, annotations },
      spec: {
        replicas: 0,
        selector: { matchLabels },
        template: { metadata: { labels }, spec: { containers: [container], ...options.podSpec } },
      },
    },
    service: {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: serviceName!, namespace, labels, annotations },
      spec: {
        selector: matchLabels,
        ports: [{ name: 'https-webhook', port, targetPort }],
        ...options.serviceSpec,
      },
    },
  };
}

/** Writes all that the controllers would, and returns it. */
async function actAsControllers(cluster: Cluster, { deployment, service, states, addresses, targetPort }) {
  const replicas = states.length;
  const ready = states.filter((state) => state === 'ready').length;
  const status = { replicas, readyReplicas: ready, availableReplicas: ready };
  const [storedDeployment] = await cluster.apply({
    ...deployment,
    status: { ...status, updatedReplicas: replicas, unavailableReplicas: replicas - ready },
  });
  const [replicaSet] = await cluster.apply({ ...replicaSetOf(storedDeployment), status });
  const pods = await cluster.apply(
    ...states.map((state, index) => podOf(replicaSet, index, state, addresses[index])),
  );
  return [replicaSet, ...pods, ...(await cluster.apply(...endpointsOf(service, pods, targetPort)))];
}

/** Lets the real controllers make the pods, then runs them. */
async function actAsKubelet(cluster: Cluster, { deployment, states, addresses }) {
  // A scheduled pod cannot become unschedulable, so begin with new ones.
  await cluster.apply({ ...deployment, spec: { ...deployment.spec, replicas: 0 } });
  await waitForPods(cluster, deployment, 0);
  await cluster.apply(deployment);
  await runPods(cluster, { deployment, states, addresses });
  return [];
}

const podsPath = ({ metadata }) => `/api/v1/namespaces/${metadata.namespace}/pods`;

function waitForPods(cluster: Cluster, deployment, count: number) {
  const { metadata, spec } = deployment;
  const path = podsPath(deployment);
  const selector = Object.entries(spec.selector.matchLabels).map((pair) => pair.join('='));
  return eventually(async () => {
    const { items } = await cluster.get(`${path}?labelSelector=${encodeURIComponent(selector.join(','))}`);
    for (const pod of items.filter((item) => item.metadata.deletionTimestamp)) {
      await cluster.request('DELETE', `${path}/${pod.metadata.name}?gracePeriodSeconds=0`);
    }
    assert.equal(items.length, count, `${metadata.name} has ${items.length} pods, not ${count}`);
    return items;
  });
}

/** Schedules a Deployment's pods and reports their status. */
async function runPods(cluster: Cluster, { deployment, states, addresses }) {
  const path = podsPath(deployment);
  for (const [index, pod] of (await waitForPods(cluster, deployment, states.length)).entries()) {
    const { name } = pod.metadata;
    if (states[index] !== 'unschedulable' && !pod.spec.nodeName) {
      await cluster.request('POST', `${path}/${name}/binding`, {
        metadata: { name },
        target: { name: NODE_NAME },
      });
    }
    const status = podStatus(states[index], addresses[index], pod.spec.containers[0]);
    const reply = await cluster.request('PATCH', `${path}/${name}/status`, { status });
    assert.equal(reply.status, 200, reply.body.message);
  }
}
