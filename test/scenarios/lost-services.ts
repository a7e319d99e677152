import { createCa, type OperatorOptions } from '../lab/index.ts';
import { writeFails, writeIsNotReviewed, writeIsReviewed } from './harness/admission-proofs.ts';
import { readFails, readWorks } from './harness/crd-proofs.ts';
import type { ExpectedFinding, Scenario } from './harness/scenario.ts';
import type { Scene } from './harness/scene.ts';

const NO_SERVICE = /service ".*" not found/;
const APP = 'app.kubernetes.io/name';
const METRICS_ONLY = { ports: [{ name: 'metrics', containerPort: 8080 }] };
const WEBHOOKS_OFF = { env: [{ name: 'ENABLE_WEBHOOKS', value: 'false' }] };

const missing = (words: Pick<ExpectedFinding, 'cause' | 'advice'>): ExpectedFinding => ({
  rule: 'webhook-service-missing',
  severity: 'critical',
  ...words,
});
const leaked = (cause: string): ExpectedFinding => ({ rule: 'webhook-leaked', severity: 'critical', cause });
const ofApp = ({ id }: Scene) => ({ labels: { [APP]: id } });

/** One of an add-on's workloads, which all carry its name as a label. */
const component = (scene: Scene, role: string, options: Partial<OperatorOptions> = {}) =>
  scene.operator({ name: `${scene.id}-${role}`, namespace: scene.id, ...ofApp(scene), ...options });

/** A webhook under a name that the catalogue knows. */
async function knownWebhook(scene: Scene, clientConfig, name: string, labels = {}) {
  const configuration = await scene.webhook(clientConfig);
  await scene.cluster.remove(configuration);
  const renamed = { ...configuration, metadata: { name, labels } };
  scene.own('known', renamed);
  await scene.cluster.apply(renamed);
}

/** Revisions that share a CA and an application label. Each has a webhook of its own. */
async function revisions(scene: Scene, names: string[]) {
  const ca = await createCa();
  const stage = (revision: string) =>
    scene.operator({
      name: `istiod-${scene.id}-${revision}`,
      namespace: scene.id,
      image: 'registry.example/istio/pilot:1.30.3',
      labels: { [APP]: 'istiod', 'istio.io/rev': `${scene.id}-${revision}` },
      targetPort: 15017,
      ca,
    });
  const installed = [];
  for (const name of names) installed.push(await stage(name));
  return installed;
}

async function ingressController(scene: Scene) {
  const operator = await component(scene, 'controller', { serviceName: `${scene.id}-controller-admission` });
  const ports = [
    { name: 'http', port: 80 },
    { name: 'https', port: 443 },
  ];
  await scene.cluster.apply({
    ...operator.service,
    metadata: { ...operator.service.metadata, name: `${scene.id}-controller` },
    spec: { ...operator.service.spec, type: 'LoadBalancer', ports },
  });
  await scene.webhook(operator.clientConfig(), { metadata: ofApp(scene) });
  return operator;
}

export const lostServices: Scenario[] = [
  {
    name: 'a controller has an admission Service and a public one',
    stage: ingressController,
    proof: [writeIsReviewed()],
  },
  {
    name: 'the admission Service is gone, and the public one has the same label and port',
    stage: async (scene) => scene.cluster.remove((await ingressController(scene)).service),
    proof: [writeFails(NO_SERVICE)],
    findings: {
      validating: missing({
        advice: /recreate its Service \S+-admission, with port 443 leading to the pods' port 8443/,
      }),
    },
  },
  {
    name: "a revision's Service is gone, and a canary runs beside it",
    async stage(scene) {
      const [stable] = await revisions(scene, ['stable', 'canary']);
      await scene.webhook(stable.clientConfig(), { metadata: { labels: { [APP]: 'istiod' } } });
      await scene.cluster.remove(stable.service);
    },
    proof: [writeFails(NO_SERVICE)],
    findings: { validating: missing({ advice: /^Deployment istiod-\w+-stable still runs, so recreate/ }) },
  },
  {
    name: 'the default validator names a revision that was removed',
    async stage(scene) {
      const [removed] = await revisions(scene, ['removed', 'kept']);
      const labels = { 'istio.io/rev': `${scene.id}-removed` };
      await knownWebhook(scene, removed.clientConfig(), 'istiod-default-validator', labels);
      await removed.uninstall();
    },
    proof: [writeFails(NO_SERVICE)],
    findings: { known: missing({ cause: /is really \S+-kept/ }) },
    afterFix: [writeIsReviewed()],
  },
  {
    name: "a removed revision's injector shares one webhook name with the injector of the other",
    async stage(scene) {
      const [removed, kept] = await revisions(scene, ['removed', 'kept']);
      const name = `inject.${scene.id}.lab.test`;
      await scene.webhook(kept.clientConfig(), { key: 'kept', name });
      const metadata = { labels: { [APP]: 'istiod' } };
      const injector = await scene.webhook(removed.clientConfig(), { name, metadata });
      const [webhook] = injector.webhooks;
      await scene.cluster.remove(injector);
      const renamed = {
        ...injector,
        metadata: { ...metadata, name: `istio-sidecar-injector-${scene.id}` },
        webhooks: [webhook, { ...webhook, name: `default.${name}` }],
      };
      scene.own('known', renamed);
      await scene.cluster.apply(renamed);
      await removed.uninstall();
    },
    proof: [writeFails(NO_SERVICE), writeIsReviewed('kept')],
    findings: { known: missing({ cause: /may have been meant for \S+-kept\.$/ }) },
  },
  {
    name: "a revision's Deployment is gone, and its Service was kept",
    async stage(scene) {
      const [removed, kept] = await revisions(scene, ['removed', 'kept']);
      await scene.webhook(kept.clientConfig(), { key: 'kept' });
      await scene.webhook(removed.clientConfig());
      await removed.uninstall();
      await scene.cluster.apply(removed.service);
    },
    proof: [writeFails(/no endpoints/, 'validating'), writeIsReviewed('kept')],
    findings: {
      validating: {
        rule: 'webhook-no-endpoints',
        severity: 'critical',
        cause: /outlived revision \S+-removed of Istio.*-kept/,
      },
    },
  },
  {
    name: "a CRD names Kustomize's placeholder for the Service that its group's webhook calls",
    async stage(scene) {
      const operator = await scene.operator({ serviceName: `${scene.id}-hooks-service` });
      const placeholder = { namespace: 'system', name: 'hooks-service' };
      const clientConfig = operator.clientConfig();
      const { spec } = await scene.crd({
        conversion: { ...clientConfig, service: { ...clientConfig.service, ...placeholder } },
      });
      const rules = [
        { apiGroups: [spec.group], apiVersions: ['*'], resources: ['*'], operations: ['DELETE'] },
      ];
      await scene.webhook(clientConfig, { rules });
    },
    proof: [readFails(NO_SERVICE)],
    findings: {
      crd: { rule: 'conversion-service-missing', severity: 'critical', cause: /is really \S+-hooks-service/ },
    },
    notTested: { validating: 'nothing has called it' },
    afterFix: [readWorks()],
  },
  {
    name: 'the operator runs with its webhooks off, and its Service was kept',
    async stage(scene) {
      const operator = await scene.operator({ container: WEBHOOKS_OFF });
      await operator.server.stop();
      await scene.webhook(operator.clientConfig());
    },
    proof: Array(3).fill(writeFails(/connection refused/)),
    findings: {
      validating: {
        rule: 'webhook-calls-failing',
        severity: 'critical',
        cause: 'runs with its webhooks switched off',
        advice: 'kubectl delete',
      },
    },
  },
  {
    name: 'an optional component was switched off while its siblings run',
    async stage(scene) {
      const image = (name: string) => ({ image: `registry.example/kyverno/${name}:v1.19.0` });
      await component(scene, 'admission', { ...image('kyverno'), serviceName: 'kyverno-svc' });
      const cleanup = await component(scene, 'cleanup', {
        ...image('cleanup-controller'),
        serviceName: 'kyverno-cleanup-controller',
      });
      await knownWebhook(scene, cleanup.clientConfig(), 'kyverno-cleanup-validating-webhook-cfg');
      await cleanup.uninstall();
    },
    proof: [writeFails(NO_SERVICE)],
    findings: { known: leaked('Kyverno runs without its cleanup-controller component') },
    afterFix: [writeIsNotReviewed()],
  },
  {
    name: 'a component that the add-on needs is gone while its sibling runs',
    async stage(scene) {
      const image = (name: string) => ({ image: `registry.example/cert-manager-${name}:v1.21.1` });
      await component(scene, 'controller', image('controller'));
      const server = await component(scene, 'webhook', image('webhook'));
      await scene.webhook(server.clientConfig(), { key: 'webhook', name: 'webhook.cert-manager.io' });
      await server.uninstall();
    },
    proof: [writeFails(NO_SERVICE, 'webhook')],
    findings: { webhook: missing({ advice: "Reinstall cert-manager's webhook component" }) },
  },
  {
    name: "an unknown add-on's Service is gone, and only one of its workloads has a webhook port",
    async stage(scene) {
      await component(scene, 'audit', {
        container: METRICS_ONLY,
        serviceSpec: { ports: [{ name: 'metrics', port: 8080 }] },
      });
      const server = await component(scene, 'gate', { serviceName: `${scene.id}-webhook-service` });
      await scene.webhook(server.clientConfig(), { metadata: ofApp(scene) });
      await scene.cluster.remove(server.service);
    },
    proof: [writeFails(NO_SERVICE)],
    findings: { validating: missing({ advice: /^Deployment \w+-gate still runs(?!.*delete)/ }) },
  },
  {
    name: "one of an unknown add-on's two webhook servers is gone",
    async stage(scene) {
      await component(scene, 'policy-webhook');
      const cleanup = await component(scene, 'cleanup-webhook');
      await scene.webhook(cleanup.clientConfig(), { metadata: ofApp(scene) });
      await cleanup.uninstall();
    },
    proof: [writeFails(NO_SERVICE)],
    findings: { validating: missing({ cause: 'may have been meant', advice: 'kubectl describe service/' }) },
  },
  {
    name: 'the operator runs with its webhooks off, and nothing else needs them',
    async stage(scene) {
      const operator = await scene.operator({ container: WEBHOOKS_OFF });
      await scene.webhook(operator.clientConfig());
      await operator.server.stop();
      await scene.cluster.remove(operator.service);
    },
    proof: [writeFails(NO_SERVICE)],
    findings: { validating: leaked('runs with its webhooks switched off') },
    afterFix: [writeIsNotReviewed()],
  },
  {
    name: 'the operator runs with its webhooks off, and a CRD still needs them',
    async stage(scene) {
      const operator = await scene.operator({ container: WEBHOOKS_OFF });
      await scene.webhook(operator.clientConfig());
      await scene.crd({ conversion: operator.clientConfig() });
      await operator.server.stop();
      await scene.cluster.remove(operator.service);
    },
    proof: [writeFails(NO_SERVICE), readFails(NO_SERVICE)],
    findings: {
      validating: missing({ advice: 'switch the webhooks on again' }),
      crd: {
        rule: 'conversion-not-served',
        severity: 'critical',
        advice: 'Switch it on again (ENABLE_WEBHOOKS',
      },
    },
  },
];
