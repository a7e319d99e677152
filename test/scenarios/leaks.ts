import { caBundle, createCa, daysFromNow, namespace } from '../lab/index.ts';
import { writeFails, writeIsNotReviewed, writeIsReviewed } from './harness/admission-proofs.ts';
import { readFails, readWorks } from './harness/crd-proofs.ts';
import type { ExpectedFinding, Scenario } from './harness/scenario.ts';
import type { Scene } from './harness/scene.ts';
import { releaseLabels, running, sameRequests, shippedIn } from './leaks-stage.ts';

const NO_SERVICE = /service ".*" not found/;
const WRONG_CA = 'certificate signed by unknown authority';
const NO_PATH = 'rejected our request for an unknown reason';

const leaked = (cause: string | RegExp): ExpectedFinding => ({
  rule: 'webhook-leaked',
  severity: 'critical',
  cause,
});
const oldCa = async () => caBundle(await createCa({ notBefore: daysFromNow(-200) }));

function namespaceGone(installer: string, metadata: object, cause: string): Scenario {
  return {
    name: `${installer} left a configuration whose namespace is gone`,
    stage: async (scene) =>
      scene.webhook(
        { service: { namespace: scene.id, name: `${scene.id}-hook` }, caBundle: await oldCa() },
        { metadata },
      ),
    proof: [writeFails(NO_SERVICE)],
    findings: { validating: leaked(`and so is its namespace. It was installed by ${cause}`) },
    afterFix: [writeIsNotReviewed()],
  };
}

/** One release of an application whose other releases share its namespace. */
const release = (scene: Scene, name: string) =>
  running(scene, {
    name: `${name}-${scene.id}`,
    namespace: scene.id,
    labels: { 'app.kubernetes.io/name': `app-${scene.id}` },
  });

async function twoReleases(scene: Scene, oldFields: object = {}) {
  const shared = {
    name: `check.${scene.id}.lab.test`,
    ...sameRequests(scene),
    metadata: { labels: { 'app.kubernetes.io/name': `app-${scene.id}` } },
  };
  const [old, current] = [await release(scene, 'old'), await release(scene, 'new')];
  await scene.webhook(old.clientConfig(), { key: 'old', ...shared, ...oldFields });
  await scene.webhook(current.clientConfig(), { key: 'new', ...shared });
  return old;
}

export const leaks: Scenario[] = [
  namespaceGone(
    'Helm',
    { annotations: { 'meta.helm.sh/release-name': 'ledger', 'helm.sh/hook': 'pre-install' } },
    'Helm release ledger as a hook',
  ),
  namespaceGone(
    'Argo CD',
    { annotations: { 'argocd.argoproj.io/tracking-id': 'books:group/Kind:/name' } },
    'Argo CD application books, which removes nothing unless pruning',
  ),
  namespaceGone(
    'Flux',
    {
      labels: {
        'kustomize.toolkit.fluxcd.io/name': 'infra',
        'kustomize.toolkit.fluxcd.io/prune': 'disabled',
      },
    },
    'Flux Kustomization infra, with pruning disabled',
  ),
  {
    name: 'the workload is gone, and a neighbour shares only a vendor prefix',
    async stage(scene) {
      const operator = await running(scene, { serviceName: `aws-${scene.id}-webhook-service` });
      await running(scene, { name: 'aws-node', namespace: scene.id });
      await scene.webhook(operator.clientConfig());
      await operator.uninstall();
    },
    proof: [writeFails(NO_SERVICE)],
    findings: { validating: leaked('and so is its workload') },
    afterFix: [writeIsNotReviewed()],
  },
  {
    name: "it is gone, and another operator's Service has the same stock name",
    async stage(scene) {
      await running(scene, { namespace: `other-${scene.id}`, serviceName: 'admission-webhook-svc' });
      await scene.cluster.apply(namespace(scene.id));
      const service = { namespace: scene.id, name: 'admission-webhook-svc' };
      await scene.webhook({ service, caBundle: await oldCa() });
    },
    proof: [writeFails(NO_SERVICE)],
    findings: {
      validating: { rule: 'webhook-service-missing', severity: 'critical', cause: 'may have been meant' },
    },
  },
  {
    name: 'only the Service was deleted',
    async stage(scene) {
      const operator = await running(scene);
      await scene.webhook(operator.clientConfig());
      await scene.cluster.remove(operator.service);
    },
    proof: [writeFails(NO_SERVICE)],
    findings: { validating: { rule: 'webhook-service-missing', severity: 'critical' } },
  },
  {
    name: 'an old release name stands beside its successor',
    stage: async (scene) => (await twoReleases(scene)).uninstall(),
    proof: [writeFails(NO_SERVICE, 'old')],
    findings: { old: leaked('-new has taken its place') },
    afterFix: [writeIsReviewed('new')],
  },
  {
    name: 'an old release name stands beside a successor with fewer rules',
    async stage(scene) {
      const rules = [
        { apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['CREATE', 'UPDATE'] },
      ];
      await (await twoReleases(scene, { rules })).uninstall();
    },
    proof: [writeFails(NO_SERVICE, 'old')],
    findings: { old: leaked('-new has taken its place') },
    afterFix: [writeIsReviewed('new')],
  },
  {
    name: "a CRD names the old release's Service and trusts its CA",
    async stage(scene) {
      const current = await release(scene, 'new');
      await scene.webhook(current.clientConfig());
      await scene.crd({
        conversion: current.clientConfig({ name: `old-${scene.id}`, caBundle: await oldCa() }),
        metadata: { labels: { 'app.kubernetes.io/name': `app-${scene.id}` } },
      });
    },
    proof: [readFails(NO_SERVICE), writeIsReviewed()],
    findings: { crd: { rule: 'conversion-service-missing', severity: 'critical', cause: 'is really' } },
    afterFix: [readWorks()],
  },
  {
    name: 'old labels and an old CA stand beside a successor',
    async stage(scene) {
      const { clientConfig } = await running(scene);
      await scene.webhook(clientConfig({ caBundle: await oldCa() }), {
        key: 'old',
        ...shippedIn('1.4.0'),
        ...sameRequests(scene),
      });
      await scene.webhook(clientConfig(), { key: 'new', ...shippedIn('2.0.0') });
    },
    proof: [writeFails(WRONG_CA, 'old')],
    findings: { old: leaked('release 1.4.0, with its old CA') },
    afterFix: [writeIsReviewed('new')],
  },
  {
    name: 'old labels name a path that is gone',
    async stage(scene) {
      const { clientConfig } = await running(scene, { paths: ['/'] });
      await scene.webhook(clientConfig({ path: '/v1' }), { key: 'old', ...shippedIn('1.4.0') });
      await scene.webhook(clientConfig(), { key: 'new', ...shippedIn('2.0.0') });
    },
    proof: [writeFails(NO_PATH, 'old'), writeIsReviewed('new')],
    findings: { old: leaked('This is left over from release 1.4.0') },
    afterFix: [writeIsNotReviewed('old'), writeIsReviewed('new')],
  },
  {
    name: 'old labels are not blamed for pods that crash',
    async stage(scene) {
      const { clientConfig } = await running(scene, { pods: ['crash-loop', 'crash-loop'] });
      await scene.webhook(clientConfig(), shippedIn('1.4.0'));
    },
    proof: [writeFails('no endpoints available')],
    findings: { validating: { rule: 'webhook-no-endpoints', severity: 'critical' } },
  },
  {
    name: 'a stale CA stands beside a working sibling with another policy for the same requests',
    async stage(scene) {
      const { clientConfig } = await running(scene);
      const stale = await oldCa();
      await scene.webhook(clientConfig({ path: '/quota', caBundle: stale }), {
        key: 'old',
        ...sameRequests(scene),
      });
      await scene.webhook(clientConfig({ path: '/naming' }), { key: 'new', ...sameRequests(scene) });
      await scene.webhook(clientConfig(), { type: 'mutating' });
      await scene.crd({ conversion: clientConfig({ caBundle: stale }) });
    },
    proof: [writeFails(WRONG_CA, 'old'), readFails(WRONG_CA), writeIsReviewed('mutating')],
    findings: {
      old: { rule: 'webhook-ca-stale', severity: 'critical' },
      crd: { rule: 'conversion-ca-stale', severity: 'critical' },
    },
    afterFix: [writeIsReviewed('old'), readWorks()],
  },
  {
    name: 'the chart registers a path that its older image lacks',
    async stage(scene) {
      const { clientConfig } = await running(scene, {
        image: 'mirror.example:5000/ledger:1.4.0',
        paths: ['/'],
      });
      await scene.webhook(clientConfig({ path: '/v2' }), { metadata: { labels: releaseLabels('2.0.0') } });
    },
    proof: Array(3).fill(writeFails(NO_PATH)),
    findings: {
      validating: {
        rule: 'webhook-version-skew',
        severity: 'critical',
        cause: 'image 1.4.0 under the chart for 2.0.0',
      },
    },
  },
];
