import { createCa, createLeaf, eventually, type OperatorOptions } from '../lab/index.ts';
import { writeFails, writeIsReviewed } from './harness/admission-proofs.ts';
import type { ExpectedFinding, Proof, Scenario } from './harness/scenario.ts';
import type { Scene } from './harness/scene.ts';

const SHARED = { 'control-plane': 'controller-manager' };
const FARGATE = { nodeName: 'fargate-ip-10-0-0-9.ec2.internal' };
const ONE_REPLICA: ExpectedFinding = { rule: 'webhook-single-replica', severity: 'low' };

const calling = (options: Partial<OperatorOptions>) => async (scene: Scene) =>
  scene.webhook((await scene.operator(options)).clientConfig());

async function podsOf({ cluster, id }: Scene) {
  return (await cluster.get(`/api/v1/namespaces/${id}/pods`)).items;
}

async function reportStatus(scene: Scene, status: object) {
  for (const { metadata } of await podsOf(scene)) {
    const path = `/api/v1/namespaces/${scene.id}/pods/${metadata.name}/status`;
    expect((await scene.cluster.request('PATCH', path, { status })).status).toBe(200);
  }
}

const waitingFor = (reason: string) => async (scene: Scene) => {
  await calling({ pods: ['not-ready', 'not-ready'] })(scene);
  const container = { name: 'controller', image: 'a', imageID: '', ready: false, restartCount: 0 };
  await reportStatus(scene, { containerStatuses: [{ ...container, state: { waiting: { reason } } }] });
};

const notReady = (
  name: string,
  stage: Scenario['stage'],
  cause: string,
  error = 'no endpoints',
): Scenario => ({
  name,
  stage,
  proof: [writeFails(error)],
  findings: { validating: { rule: 'webhook-no-endpoints', severity: 'critical', cause } },
});

const endpointsAre =
  (count: number): Proof =>
  ({ cluster, id }) =>
    eventually(async () => {
      const { subsets } = await cluster.get(`/api/v1/namespaces/${id}/endpoints/${id}`);
      expect(subsets.flatMap(({ addresses }) => addresses)).toHaveLength(count);
    });

/** The API server picks a pod for each connection, so every try needs a new one. */
const onNewConnections =
  (outcome: string | RegExp, times: number): Proof =>
  async ({ cluster, id, operators }) => {
    const write = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'a', labels: { webhook: `${id}-validating` } },
    };
    await eventually(async () => {
      for (let round = 0; round < times; round++) {
        for (const { server } of operators) await server.start();
        expect((await cluster.tryCreate(write)).body.message ?? 'accepted').toMatch(outcome);
      }
    });
  };

async function beside(scene: Scene, neighbour: Partial<OperatorOptions>) {
  const ca = await createCa();
  const certificate = await createLeaf({ issuer: ca, sans: [scene.dnsName] });
  const shared = { labels: SHARED, ca, certificate };
  const { clientConfig } = await scene.operator({ ...shared, serviceSpec: { selector: SHARED } });
  await scene.operator({ ...shared, name: 'neighbour', namespace: scene.id, ...neighbour });
  await scene.webhook(clientConfig());
}

/** The lab has no kubelet, so a server with a node's certificate answers in its place. */
const behindKubelet = (where: string, podSpec: object): Scenario => ({
  name: `port 10250 ${where}`,
  async stage(scene) {
    const ca = await createCa();
    const certificate = await createLeaf({ issuer: ca, sans: ['ip-10-0-0-9.ec2.internal'] });
    await calling({ targetPort: 10250, podSpec, ca, certificate })(scene);
  },
  proof: [writeFails('certificate is valid for ip-10-0-0-9')],
  findings: { validating: { rule: 'webhook-kubelet-port', severity: 'critical', cause: where } },
});

export const backends: Scenario[] = [
  {
    name: "the selector catches another workload's pods",
    stage: (scene) => beside(scene, { targetPort: 9000 }),
    proof: [endpointsAre(4), onNewConnections('connection refused', 1)],
    findings: { validating: { rule: 'webhook-foreign-pods', severity: 'critical', cause: 'to neighbour' } },
    afterFix: [endpointsAre(2), onNewConnections('accepted', 8)],
  },
  {
    name: 'the selector catches a canary of the same image',
    stage: (scene) => beside(scene, { image: `registry.example/${scene.id}:1.1.0` }),
    proof: [endpointsAre(4), writeIsReviewed()],
  },
  behindKubelet('on Fargate', FARGATE),
  behindKubelet('on the host network', { hostNetwork: true }),
  {
    name: 'port 10250 on an ordinary node',
    stage: calling({ targetPort: 10250 }),
    proof: [writeIsReviewed()],
  },
  { name: 'another port on Fargate', stage: calling({ podSpec: FARGATE }), proof: [writeIsReviewed()] },

  notReady('the readiness probe fails', calling({ pods: ['not-ready', 'not-ready'] }), 'readiness probe'),
  notReady('a volume cannot be mounted', waitingFor('ContainerCreating'), 'containers to be created'),
  notReady(
    'a Secret in the environment is missing',
    waitingFor('CreateContainerConfigError'),
    'cannot start',
  ),
  notReady(
    'publishNotReadyAddresses hides a crash loop',
    calling({ pods: ['crash-loop', 'crash-loop'], serviceSpec: { publishNotReadyAddresses: true } }),
    'crash loop',
    'connection refused',
  ),
  notReady(
    'Pod Security refuses the pods',
    async (scene) => {
      const { deployment, clientConfig } = await scene.operator({ pods: [] });
      await scene.webhook(clientConfig());
      const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
      await scene.cluster.patch(
        { apiVersion: 'v1', kind: 'Namespace', metadata: { name: scene.id } },
        { metadata: { labels } },
      );
      const pod = {
        ...deployment.spec.template,
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name: 'a', namespace: scene.id },
      };
      await eventually(async () => expect((await scene.cluster.tryCreate(pod)).status).toBe(403));
      await scene.cluster.patch(deployment, { spec: { replicas: 2 } });
      await eventually(async () =>
        expect((await scene.cluster.read(deployment)).body.status.conditions).toContainEqual(
          expect.objectContaining({ type: 'ReplicaFailure' }),
        ),
      );
    },
    'cannot create its pods',
  ),
  {
    ...notReady(
      'a finished hook pod is all that the selector matches',
      async (scene) => {
        const { deployment, clientConfig } = await scene.operator({ pods: [] });
        const { metadata, spec } = deployment.spec.template;
        await scene.cluster.apply({
          apiVersion: 'v1',
          kind: 'Pod',
          metadata: { ...metadata, name: 'hook', namespace: scene.id },
          spec,
          status: { phase: 'Succeeded' },
        });
        await scene.webhook(clientConfig());
      },
      'scaled to zero',
    ),
    afterFix: [
      ({ cluster, id }) =>
        cluster.remove({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'hook', namespace: id } }),
      ({ operators }) => operators[0].startPods(1),
      writeIsReviewed(),
    ],
    leftAfterFix: { validating: ONE_REPLICA },
  },
  {
    name: 'a fail-closed webhook has one replica',
    async stage(scene) {
      const clientConfig = (await scene.operator({ pods: ['ready'] })).clientConfig();
      await scene.webhook(clientConfig);
      await scene.webhook(clientConfig, { type: 'mutating', failurePolicy: 'Ignore' });
    },
    proof: [writeIsReviewed(), writeIsReviewed('mutating')],
    findings: { validating: ONE_REPLICA },
  },
];
