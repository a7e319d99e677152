import {
  caBundle,
  createCa,
  createLeaf,
  daysFromNow,
  namespace,
  newLoopbackAddress,
  startWebhookServer,
} from '../lab/index.ts';
import type { Scenario } from './harness/scenario.ts';
import type { Scene } from './harness/scene.ts';
import { workingTarget } from './harness/targets.ts';

async function serveOutsideAPod(scene: Scene, name: string, addresses?: string[]) {
  const ca = await createCa();
  const server = await startWebhookServer({
    certificate: await createLeaf({ issuer: ca, sans: [name] }),
    addresses,
  });
  scene.cluster.defer(server.stop);
  scene.servers.push(server);
  return { ca, server };
}

export const workingTargets: Scenario[] = [
  workingTarget({
    name: 'a healthy operator',
    target: async (scene) => (await scene.operator()).clientConfig(),
  }),
  {
    ...workingTarget({
      name: "a loopback URL, as EKS's own webhooks have",
      async target(scene) {
        const address = newLoopbackAddress();
        const { ca, server } = await serveOutsideAPod(scene, address, [address]);
        return { url: `https://${address}:${server.port}/mutate`, caBundle: caBundle(ca) };
      },
    }),
    notTested: { closed: 'beside the API server', open: 'beside the API server' },
  },
  workingTarget({
    name: 'a headless Service',
    target: async (scene) => (await scene.operator({ serviceSpec: { clusterIP: 'None' } })).clientConfig(),
  }),
  workingTarget({
    name: 'a selectorless Service whose endpoints are written by hand',
    async target(scene) {
      const { ca, server } = await serveOutsideAPod(scene, scene.dnsName);
      const metadata = { namespace: scene.id, name: scene.id };
      const subsets = [{ addresses: [{ ip: server.address }], ports: [{ port: server.port }] }];
      await scene.cluster.apply(
        namespace(scene.id),
        { apiVersion: 'v1', kind: 'Service', metadata, spec: { ports: [{ port: 443 }] } },
        { apiVersion: 'v1', kind: 'Endpoints', metadata, subsets },
      );
      return { service: metadata, caBundle: caBundle(ca) };
    },
  }),
  workingTarget({
    name: 'a named target port',
    async target(scene) {
      const serviceSpec = { ports: [{ port: 443, targetPort: 'https-webhook' }] };
      return (await scene.operator({ serviceSpec })).clientConfig();
    },
  }),
  workingTarget({
    name: 'one of several pods is down',
    target: async (scene) => (await scene.operator({ pods: ['crash-loop', 'ready'] })).clientConfig(),
  }),
  workingTarget({
    name: 'an expired CA beside a good one',
    async target(scene) {
      const { ca, clientConfig } = await scene.operator();
      return clientConfig({ caBundle: caBundle(await createCa({ notAfter: daysFromNow(-1) }), ca) });
    },
  }),
  workingTarget({
    name: 'a self-signed leaf as the bundle',
    async target(scene) {
      const leaf = await createLeaf({ sans: [scene.dnsName] });
      return (await scene.operator({ ca: leaf, certificate: leaf })).clientConfig();
    },
  }),
  workingTarget({
    name: "a 7-day CA with a day left, as Karpenter's has before it renews",
    async target(scene) {
      const ca = await createCa({ notBefore: daysFromNow(-6), notAfter: daysFromNow(1) });
      return (await scene.operator({ ca })).clientConfig();
    },
  }),
];
