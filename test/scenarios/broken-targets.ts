import { caBundle, createCa, daysFromNow, type ClientConfig, type OperatorOptions } from '../lab/index.ts';
import { writeIsNotReviewed } from './harness/admission-proofs.ts';
import type { Scenario } from './harness/scenario.ts';
import type { Scene } from './harness/scene.ts';
import { brokenTarget, everyCallWorks, workingTarget } from './harness/targets.ts';

const calling =
  (options: Partial<OperatorOptions>, reference = {}) =>
  async (scene: Scene) =>
    (await scene.operator(options)).clientConfig(reference);

const NO_ENDPOINTS = { error: 'no endpoints available', rule: 'no-endpoints' };
const NO_SERVICE = { error: /service ".*" not found/, rule: 'service-missing' };
const OUT_OF_DATE = 'certificate has expired or is not yet valid';

/** The configurations can be deleted. The CRD cannot, as its objects would go with it. */
function whollyGone(
  name: string,
  target: (scene: Scene) => Promise<ClientConfig>,
  { leak, cause }: { leak: string; cause: string },
): Scenario {
  const scenario = brokenTarget({ name, target, ...NO_SERVICE, cause });
  const { crd } = scenario.findings!;
  return {
    ...scenario,
    findings: {
      closed: { rule: 'webhook-leaked', severity: 'critical', cause: leak },
      open: { rule: 'webhook-leaked', severity: 'high', cause: leak },
      crd,
    },
    afterFix: [writeIsNotReviewed('closed')],
    leftAfterFix: { crd },
  };
}

export const brokenTargets: Scenario[] = [
  whollyGone(
    'the operator was uninstalled',
    async (scene) => {
      const operator = await scene.operator();
      await operator.uninstall();
      return operator.clientConfig();
    },
    { leak: 'so is its workload', cause: 'there is no such Service' },
  ),
  whollyGone(
    'the namespace is gone',
    async ({ id }) => ({ service: { namespace: id, name: id }, caBundle: caBundle(await createCa()) }),
    { leak: 'so is its namespace', cause: 'there is no namespace' },
  ),
  brokenTarget({
    name: 'the Service is in another namespace',
    target: calling({}, { namespace: 'kube-system' }),
    ...NO_SERVICE,
    cause: /Calls go to kube-system\/(\w+), but that Service is in namespace \1/,
    afterFix: everyCallWorks,
  }),
  brokenTarget({
    name: 'the Service has the name of another release',
    target: async (scene) =>
      (await scene.operator({ serviceName: `new-${scene.id}` })).clientConfig({ name: scene.id }),
    ...NO_SERVICE,
    cause: /is really \w+\/new-/,
    afterFix: everyCallWorks,
  }),
  brokenTarget({
    name: "the pod's port is called in place of the Service's",
    target: calling({}, { port: 8443 }),
    error: 'no service port 8443 found',
    rule: 'port-missing',
    cause: "8443 is the pod's port",
    afterFix: everyCallWorks,
  }),
  brokenTarget({
    name: 'the Service has only its metrics port left',
    target: calling({ serviceSpec: { ports: [{ name: 'http-metrics', port: 8080 }] } }),
    error: 'no service port 443 found',
    rule: 'port-missing',
    cause: 'offers 8080 (http-metrics)',
  }),
  brokenTarget({
    name: 'the Service is an ExternalName',
    target: calling({
      pods: [],
      serviceSpec: { type: 'ExternalName', externalName: 'webhook.invalid', selector: undefined },
    }),
    error: 'unsupported service type',
    rule: 'service-type',
    cause: 'only a DNS alias for webhook.invalid',
  }),
  brokenTarget({
    name: 'the Deployment is scaled to zero',
    target: calling({ pods: [] }),
    ...NO_ENDPOINTS,
    cause: 'scaled to zero',
    afterFix: [({ operators }) => operators[0].startPods(1), ...everyCallWorks],
    leftAfterFix: { closed: { rule: 'webhook-single-replica', severity: 'low' } },
  }),
  brokenTarget({
    name: 'the pods are in a crash loop',
    target: calling({ pods: ['crash-loop', 'crash-loop'] }),
    ...NO_ENDPOINTS,
    cause: 'crash loop',
  }),
  brokenTarget({
    name: 'the image cannot be pulled',
    target: calling({ pods: ['image-pull', 'image-pull'] }),
    ...NO_ENDPOINTS,
    cause: 'cannot pull image registry.example/',
  }),
  brokenTarget({
    name: 'the pod has no node to run on',
    target: calling({ pods: ['unschedulable', 'unschedulable'] }),
    ...NO_ENDPOINTS,
    cause: 'unschedulable',
  }),
  brokenTarget({
    name: 'the selector matches nothing',
    target: calling({ serviceSpec: { selector: { app: 'renamed' } } }),
    ...NO_ENDPOINTS,
    cause: '(app=renamed) matches no pod',
  }),
  brokenTarget({
    name: 'a pod is ready, but only for another port',
    target: calling({
      serviceSpec: {
        ports: [
          { name: 'metrics', port: 8080 },
          { name: 'webhook', port: 443, targetPort: 'undeclared' },
        ],
      },
    }),
    ...NO_ENDPOINTS,
    cause: 'a port named undeclared',
  }),
  brokenTarget({
    name: 'the caBundle is empty',
    async target(scene) {
      return { service: (await scene.operator()).clientConfig().service };
    },
    error: 'signed by unknown authority',
    rule: 'ca-empty',
    cause: 'No CA was injected',
  }),
  brokenTarget({
    name: 'the CA has expired',
    target: async (scene) => calling({ ca: await createCa({ notAfter: daysFromNow(-1) }) })(scene),
    error: OUT_OF_DATE,
    rule: 'ca-expired',
    cause: 'expired',
  }),
  brokenTarget({
    name: 'the CA is not valid yet',
    target: async (scene) => calling({ ca: await createCa({ notBefore: daysFromNow(1) }) })(scene),
    error: OUT_OF_DATE,
    rule: 'ca-not-yet-valid',
    cause: 'starts in the future',
  }),
  {
    ...workingTarget({
      name: 'the CA works, but has two days of its year left',
      target: async (scene) =>
        calling({ ca: await createCa({ notBefore: daysFromNow(-363), notAfter: daysFromNow(2) }) })(scene),
    }),
    findings: {
      closed: { rule: 'webhook-ca-expiring', severity: 'high' },
      open: { rule: 'webhook-ca-expiring', severity: 'high' },
      crd: { rule: 'conversion-ca-expiring', severity: 'high' },
    },
  },
];
