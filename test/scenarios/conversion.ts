import { caBundle, createCa, createLeaf, daysFromNow, type ClientConfig } from '../lab/index.ts';
import { waitForGrant } from './harness/auditor.ts';
import { createFails, dropIsRefused, readFails, readWorks } from './harness/crd-proofs.ts';
import type { Scenario } from './harness/scenario.ts';
import type { Scene } from './harness/scene.ts';

/** A fault that no object shows, so only the probe can find it. */
const seenByProbe = (fault: {
  name: string;
  target: (scene: Scene) => Promise<ClientConfig>;
  error: string | RegExp;
  cause: string;
}): Scenario => ({
  name: fault.name,
  stage: async (scene) => scene.crd({ conversion: await fault.target(scene) }),
  proof: [readFails(fault.error)],
  findings: {
    crd: { rule: 'conversion-failing', severity: 'critical', cause: fault.cause, evidence: fault.error },
  },
});

async function serving(scene: Scene, leaf: Parameters<typeof createLeaf>[0]) {
  const ca = await createCa();
  const certificate = await createLeaf({ issuer: ca, sans: [scene.dnsName], ...leaf });
  return (await scene.operator({ ca, certificate })).clientConfig();
}

const nowhere = async ({ id }: Scene) => ({
  service: { namespace: id, name: id },
  caBundle: caBundle(await createCa()),
});

export const conversion: Scenario[] = [
  seenByProbe({
    name: 'the webhook hangs',
    target: async (scene) => (await scene.operator({ behaviour: 'hang' })).clientConfig(),
    error: /Timeout|deadline exceeded|unable to return a response/,
    cause: 'time out',
  }),
  seenByProbe({
    name: 'the caBundle holds another CA',
    target: async (scene) => (await scene.operator()).clientConfig({ caBundle: caBundle(await createCa()) }),
    error: 'signed by unknown authority',
    cause: 'not signed by the CA in the caBundle',
  }),
  seenByProbe({
    name: 'the certificate is for another name',
    target: (scene) => serving(scene, { sans: ['other.other.svc'] }),
    error: 'certificate is valid for other.other.svc',
    cause: 'issued for another name',
  }),
  seenByProbe({
    name: 'the serving certificate has expired',
    target: (scene) => serving(scene, { notAfter: daysFromNow(-1) }),
    error: 'certificate has expired',
    cause: 'has expired',
  }),
  seenByProbe({
    name: 'the pod is ready but refuses connections',
    async target(scene) {
      const { server, clientConfig } = await scene.operator();
      await server.stop();
      return clientConfig();
    },
    error: 'connection refused',
    cause: 'Nothing listens',
  }),
  seenByProbe({
    name: 'the path is no longer served',
    target: async (scene) => (await scene.operator({ paths: ['/other'] })).clientConfig(),
    error: 'rejected our request',
    cause: 'does not serve the path',
  }),
  seenByProbe({
    name: 'the webhook answers that it cannot convert',
    target: async (scene) => (await scene.operator({ behaviour: 'deny' })).clientConfig(),
    error: 'cannot convert this object',
    cause: 'is reached, but refuses to convert',
  }),
  {
    name: 'a namespaced object is probed too',
    async stage(scene) {
      const conversion = await serving(scene, { sans: ['other.other.svc'] });
      await scene.crd({ conversion, scope: 'Namespaced', objects: [`${scene.id}/sample`] });
    },
    proof: [readFails('certificate is valid for')],
    findings: { crd: { rule: 'conversion-failing', severity: 'critical', evidence: '/sample at v2' } },
  },
  {
    name: 'conversion broke before the objects were migrated',
    async stage(scene) {
      const definition = await scene.crd({ conversion: await serving(scene, { sans: ['other.other.svc'] }) });
      const versions = definition.spec.versions.map((version) => ({ ...version, storage: !version.storage }));
      await scene.cluster.patch(definition, { spec: { versions } });
    },
    proof: [readFails('certificate is valid for')],
    findings: {
      crd: [
        { rule: 'conversion-failing', severity: 'critical', cause: 'issued for another name' },
        { rule: 'stored-version-stale', severity: 'low' },
      ],
    },
    fixFails: [dropIsRefused('v1')],
  },
  {
    name: 'the caBundle is a placeholder, so the CRD is never served',
    async stage(scene) {
      const conversion = (await scene.operator()).clientConfig({ caBundle: btoa('placeholder') });
      await scene.crd({ conversion, objects: [] });
    },
    proof: [readFails(/not found|could not find|error resolving resource/, 'v1')],
    findings: { crd: { rule: 'conversion-ca-unparsable', severity: 'critical' } },
  },
  {
    name: 'the target is broken and there is no object yet',
    stage: async (scene) => scene.crd({ conversion: await nowhere(scene), objects: [] }),
    proof: [readWorks(), createFails(/service ".*" not found/)],
    findings: { crd: { rule: 'conversion-service-missing', severity: 'medium' } },
    notTested: { crd: 'no object' },
  },
  {
    name: 'a hidden fault with no object is not tested, and never healthy',
    stage: async (scene) =>
      scene.crd({ conversion: await serving(scene, { sans: ['a.b.svc'] }), objects: [] }),
    proof: [readWorks(), createFails('certificate is valid for')],
    notTested: { crd: 'no object' },
  },
  {
    name: 'the target is broken but the CRD has one version',
    stage: async (scene) => scene.crd({ conversion: await nowhere(scene), versions: ['v1'] }),
    proof: [readWorks('v1')],
    findings: { crd: { rule: 'conversion-service-missing', severity: 'low' } },
  },
  {
    name: 'the auditor has no grant to read the objects',
    stage: async (scene) =>
      scene.crd({ conversion: (await scene.operator()).clientConfig(), granted: false }),
    proof: [readWorks()],
    findings: { crd: { rule: 'conversion-probe-not-granted', severity: 'low', evidence: 'forbidden' } },
    notTested: { crd: 'no grant' },
    afterFix: [
      (scene) => waitForGrant(scene.cluster, scene.stagedCrd('crd').definition.spec.group, 'widgets'),
    ],
  },
];
