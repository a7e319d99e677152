import { caBundle, createCa, createLeaf, daysFromNow, eventually } from '../lab/index.ts';
import { writeIsNotReviewed, writeIsReviewed } from './harness/admission-proofs.ts';
import { readWorks } from './harness/crd-proofs.ts';
import type { Scenario } from './harness/scenario.ts';
import { releaseLabels, running, shippedIn } from './leaks-stage.ts';

const bothWork = [writeIsReviewed('old'), writeIsReviewed('new')];

function schemaOf(fields: string[]) {
  const properties = Object.fromEntries(fields.map((field) => [field, { type: 'string' }]));
  return { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', properties } } } };
}

export const leakLookalikes: Scenario[] = [
  {
    name: 'two revisions run in parallel with the same webhook name, as in Istio',
    async stage(scene) {
      for (const [key, version] of [
        ['old', '1.24.0'],
        ['new', '1.25.0'],
      ]) {
        const { clientConfig } = await running(scene, {
          name: `mesh-${key}`,
          namespace: scene.id,
          labels: { ...releaseLabels(version), 'app.kubernetes.io/name': 'mesh' },
          image: `registry.example/mesh:${version}`,
        });
        await scene.webhook(clientConfig(), { key, name: 'inject.mesh.lab.test', ...shippedIn(version) });
      }
    },
    proof: bothWork,
  },
  {
    name: 'a controller rewrites its own rules and keeps empty ones, as Kyverno does',
    async stage(scene) {
      const { clientConfig } = await running(scene);
      await scene.webhook(clientConfig(), { key: 'idle', rules: [] });
      const configuration = await scene.webhook(clientConfig());
      const [webhook] = configuration.webhooks;
      for (const rules of [[], webhook.rules])
        await scene.cluster.patch(configuration, { webhooks: [{ ...webhook, rules }] });
      const empty = { ...configuration, metadata: { name: `${scene.id}-empty` }, webhooks: [] };
      scene.own('empty', empty);
      await scene.cluster.apply(empty);
    },
    proof: [writeIsReviewed(), writeIsNotReviewed('idle')],
  },
  {
    name: 'a rollout is in progress, and the old pods still serve the old configuration',
    async stage(scene) {
      const { clientConfig, deployment } = await running(scene);
      await scene.webhook(clientConfig(), { key: 'old', ...shippedIn('2.0.0') });
      await scene.webhook(clientConfig(), { key: 'new', ...shippedIn('2.1.0') });
      const containers = [
        { ...deployment.spec.template.spec.containers[0], image: 'registry.example/ledger:2.1.0' },
      ];
      await scene.cluster.patch(deployment, {
        ...shippedIn('2.1.0'),
        spec: { template: { spec: { containers } } },
      });
      await eventually(async () =>
        expect((await scene.cluster.get(`/api/v1/namespaces/${scene.id}/pods`)).items).toHaveLength(3),
      );
    },
    proof: bothWork,
  },
  {
    name: 'a CA is being rotated, and one bundle holds both',
    async stage(scene) {
      const { clientConfig, ca } = await running(scene, {
        ca: await createCa({ notBefore: daysFromNow(-200) }),
      });
      await scene.webhook(clientConfig(), { key: 'old' });
      await scene.webhook(clientConfig({ caBundle: caBundle(await createCa(), ca) }), { key: 'new' });
    },
    proof: bothWork,
  },
  {
    name: 'one bundle holds the leaf and another its CA',
    async stage(scene) {
      const ca = await createCa({ notBefore: daysFromNow(-200) });
      const certificate = await createLeaf({ issuer: ca, sans: [scene.dnsName] });
      const { clientConfig } = await running(scene, { ca, certificate });
      await scene.webhook(clientConfig(), { key: 'old' });
      await scene.webhook(clientConfig({ caBundle: caBundle(certificate) }), { key: 'new' });
    },
    proof: bothWork,
  },
  {
    name: "an umbrella chart's version label is not the image's",
    stage: async (scene) =>
      scene.webhook((await running(scene, { labels: releaseLabels('58.2.0') })).clientConfig()),
    proof: [writeIsReviewed()],
  },
  {
    name: 'a CRD retires a few fields without conversion, as in Flux',
    stage(scene) {
      const kept = ['url', 'ref', 'interval', 'timeout', 'secret', 'ignore', 'suspend', 'include', 'verify'];
      const versions = [
        { name: 'v1', schema: schemaOf([...kept, 'proxy']) },
        { name: 'v1beta2', schema: schemaOf([...kept, 'library', 'access']) },
      ];
      return scene.crd({ versions });
    },
    proof: [readWorks('v1beta2')],
    findings: { crd: { rule: 'conversion-off', severity: 'low', evidence: 'spec.library' } },
  },
];
