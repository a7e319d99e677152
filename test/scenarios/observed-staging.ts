import { Agent } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from '../../lambda/collect/kubernetes/client.ts';
import { collect, type CollectOptions } from '../../lambda/collect/kubernetes/collect.ts';
import { need } from '../../lambda/model/snapshot/source.ts';
import { shippedProducts } from '../../lambda/products/load.ts';
import {
  caBundle,
  createCa,
  createLeaf,
  daysFromNow,
  eventually,
  type ClientConfig,
  type Cluster,
  type OperatorOptions,
} from '../lab/index.ts';
import { evaluate } from '../lambda/evaluate/with-shipped.ts';
import { failClosedOnce, writeIsReviewed } from './harness/admission-proofs.ts';
import type { Proof } from './harness/scenario.ts';
import type { Scene } from './harness/scene.ts';

/** Waits until the API server can reach it, so that a scenario's counters hold no failure but the staged ones. */
export async function reachableOperator(scene: Scene, options: Partial<OperatorOptions> = {}) {
  const operator = await scene.operator({ pods: ['ready', 'ready'], ...options });
  const { name, namespace } = operator;
  await eventually(async () => {
    const { subsets } = await scene.cluster.get(`/api/v1/namespaces/${namespace}/endpoints/${name}`);
    const { items } = await scene.cluster.get(
      `/apis/discovery.k8s.io/v1/namespaces/${namespace}/endpointslices`,
    );
    expect(subsets[0].addresses).toHaveLength(2);
    expect(items[0].endpoints).toMatchObject(Array(2).fill({ conditions: { ready: true } }));
  });
  return operator;
}

async function serving(scene: Scene, leaf: Parameters<typeof createLeaf>[0]) {
  const ca = await createCa();
  const certificate = await createLeaf({ issuer: ca, sans: [scene.dnsName], ...leaf });
  return (await reachableOperator(scene, { ca, certificate })).clientConfig();
}

interface HiddenFault {
  name: string;
  target: (scene: Scene) => Promise<ClientConfig>;
  /** What the API server says when it calls it. */
  error: string | RegExp;
  cause: string;
  timeoutSeconds?: number;
}

/** Faults that look healthy in the objects. */
export const hiddenFaults: HiddenFault[] = [
  {
    name: 'the serving certificate has expired',
    target: (scene) => serving(scene, { notAfter: daysFromNow(-1) }),
    error: 'certificate has expired',
    cause: 'has expired',
  },
  {
    name: 'the certificate is for another name',
    target: (scene) => serving(scene, { sans: ['other.other.svc'] }),
    error: 'certificate is valid for other.other.svc',
    cause: 'issued for another name',
  },
  {
    name: 'the certificate has no SAN',
    target: (scene) => serving(scene, { sans: [], commonName: scene.dnsName }),
    error: 'relies on legacy Common Name',
    cause: 'no subject alternative name',
  },
  {
    name: 'the caBundle holds another CA',
    target: async (scene) =>
      (await reachableOperator(scene)).clientConfig({ caBundle: caBundle(await createCa()) }),
    error: 'signed by unknown authority',
    cause: 'not signed by the CA',
  },
  {
    name: 'the path is gone',
    target: async (scene) => (await reachableOperator(scene, { paths: ['/other'] })).clientConfig(),
    error: 'rejected our request',
    cause: 'does not serve the path',
  },
  {
    name: 'the target port is closed',
    async target(scene) {
      const { server, clientConfig } = await reachableOperator(scene);
      await server.stop();
      return clientConfig();
    },
    error: 'connection refused',
    cause: 'Nothing listens',
  },
  {
    name: 'the webhook hangs',
    target: async (scene) => (await reachableOperator(scene, { behaviour: 'hang' })).clientConfig(),
    error: /deadline exceeded|Timeout/,
    cause: 'time out',
    timeoutSeconds: 1,
  },
];

export const times =
  (count: number, proof: Proof): Proof =>
  (scene) =>
    Promise.all(Array.from({ length: count }, () => proof(scene)));

export const answers = (count: number, key?: string) => times(count, writeIsReviewed(key));

export function write(scene: Scene, key = 'validating') {
  const labels = { webhook: scene.stagedWebhook(key).metadata.name };
  return scene.cluster.tryCreate({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'any', labels } });
}

/** It fails closed just once, to show the error. One failure is no outage, so the verdict rests on the others. */
export const failsOpenSeveralTimes =
  (error: string | RegExp, key: string): Proof =>
  async (scene) => {
    await failClosedOnce(scene, error, key);
    await times(3, () => eventually(async () => expect((await write(scene, key)).status).toBe(201)))(scene);
  };

/** Steady traffic. It returns the function that stops it. */
export function keepSending(send: () => Promise<unknown>) {
  const stopped = new AbortController();
  const sending = (async () => {
    while (!stopped.signal.aborted) await Promise.all([send(), sleep(200)]);
  })();
  return () => {
    stopped.abort();
    return sending;
  };
}

/** The fields of a webhook that gates the pods of the scene's workload and no others. */
export const onPods = ({ id }: Scene) => ({
  rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['pods'], operations: ['CREATE'] }],
  namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': `${id}-app` } },
  objectSelector: {},
});

/** Starts a workload, and waits until the controller manager has reported this error for its pods. */
export const podsAreRefused =
  (error: string | RegExp): Proof =>
  async ({ cluster, id }) => {
    const namespace = `${id}-app`;
    const labels = { app: 'web' };
    const template = { metadata: { labels }, spec: { containers: [{ name: 'web', image: 'web:1' }] } };
    const pod = {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'first', namespace },
      spec: template.spec,
    };
    await cluster.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
    await eventually(async () => expect((await cluster.tryCreate(pod)).body.message).toMatch(error));
    await cluster.apply({
      apiVersion: 'apps/v1',
      kind: 'ReplicaSet',
      metadata: { name: 'web', namespace },
      spec: { replicas: 1, selector: { matchLabels: labels }, template },
    });
    await eventually(async () => {
      const { items } = await cluster.get(`/api/v1/namespaces/${namespace}/events`);
      expect(items[0]).toMatchObject({ reason: 'FailedCreate', message: expect.stringMatching(error) });
      const { status } = await cluster.get(`/apis/apps/v1/namespaces/${namespace}/replicasets/web`);
      expect(status.conditions).toMatchObject([{ type: 'ReplicaFailure' }]);
    });
  };

/** Audits as the `auditor` user, and picks out what concerns one scene. */
export async function auditScene({ cluster, resources }: Scene, options: Partial<CollectOptions> = {}) {
  const snapshot = await collectAsAuditor(cluster, { secondLookMs: 0, ...options });
  const { status, findings, coverage } = evaluate(snapshot);
  const isMine = (name?: string) => [...resources.values()].some((mine) => mine.name === name);
  return {
    status,
    findings: findings.filter(({ resource }) => isMine(resource.name)),
    gaps: coverage.gaps.filter(({ resource }) => isMine(resource?.name)),
    /** The options that make the next audit compare with this one. */
    next: () => ({ earlierReadings: need(snapshot.counters) }),
  };
}

async function collectAsAuditor(cluster: Cluster, options: Partial<CollectOptions>) {
  const agent = new Agent({ ca: cluster.ca, keepAlive: true });
  const credentials = async () => ({ authorization: `Bearer ${cluster.tokens.auditor}` });
  const client = createClient({ server: cluster.url, agent, credentials }, { deadline: Date.now() + 60_000 });
  try {
    return await collect(client, { id: 'lab', name: 'lab' }, { catalogue: shippedProducts(), ...options });
  } finally {
    agent.destroy();
  }
}
