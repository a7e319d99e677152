import { caBundle, createCa } from '../lab/index.ts';
import {
  writeFails,
  writeFailsOpen,
  writeIsNotReviewed,
  writeIsReviewed,
} from './harness/admission-proofs.ts';
import type { Scenario } from './harness/scenario.ts';

const namingService = (name: string, service: { namespace: string; name: string }): Scenario => ({
  name,
  stage: async (scene) => scene.webhook({ service, caBundle: caBundle(await createCa()) }),
  proof: [writeFails('failed calling webhook')],
  findings: { validating: { rule: 'webhook-leaked', severity: 'critical', cause: service.name } },
  afterFix: [writeIsNotReviewed()],
});

export const admission: Scenario[] = [
  {
    name: 'the caBundle is a placeholder',
    async stage(scene) {
      const clientConfig = (await scene.operator()).clientConfig({ caBundle: 'Cg==' });
      await scene.webhook(clientConfig, { type: 'mutating' });
      await scene.webhook(clientConfig, { failurePolicy: 'Ignore' });
    },
    proof: [
      writeFails('unable to load root certificates', 'mutating'),
      writeFailsOpen('unable to load root'),
    ],
    findings: {
      mutating: { rule: 'webhook-ca-unparsable', severity: 'critical', cause: 'placeholder' },
      validating: { rule: 'webhook-ca-unparsable', severity: 'high', cause: 'placeholder' },
    },
  },
  {
    name: 'the caBundle was encoded twice',
    async stage(scene) {
      const { ca, clientConfig } = await scene.operator();
      await scene.webhook(clientConfig({ caBundle: btoa(caBundle(ca)) }));
    },
    proof: [writeFails('unable to load root certificates')],
    findings: { validating: { rule: 'webhook-ca-unparsable', severity: 'critical', cause: 'encoded twice' } },
  },
  {
    name: 'a broken webhook has no rules',
    stage: async (scene) =>
      scene.webhook({ service: { namespace: scene.id, name: scene.id } }, { rules: [] }),
    proof: [writeIsNotReviewed()],
    findings: { validating: { rule: 'webhook-leaked', severity: 'low' } },
    afterFix: [
      async ({ cluster, stagedWebhook }) =>
        expect((await cluster.read(stagedWebhook('validating'))).status).toBe(404),
    ],
  },
  {
    name: 'a healthy neighbour on the same Service is not blamed',
    async stage(scene) {
      const { clientConfig } = await scene.operator();
      await scene.webhook(clientConfig(), { key: 'neighbour' });
      await scene.webhook(clientConfig({ port: 9443 }));
    },
    proof: [writeIsReviewed('neighbour'), writeFails('no service port 9443')],
    findings: { validating: { rule: 'webhook-port-missing', severity: 'critical' } },
    afterFix: [writeIsReviewed('neighbour'), writeIsReviewed()],
  },
  {
    name: 'a denial by policy is no fault',
    stage: async (scene) => scene.webhook((await scene.operator({ behaviour: 'deny' })).clientConfig()),
    proof: [writeFails('denied by policy')],
  },
  namingService('the Service name is a path', { namespace: 'default', name: '../secrets/x' }),
  namingService('the namespace is a path', { namespace: 'default/configmaps/x?', name: 'nowhere' }),
  namingService('the Service name is a shell command', { namespace: 'default', name: '$(touch x)' }),
  {
    name: 'the namespace of a Service that exists elsewhere is a shell command',
    async stage(scene) {
      const { clientConfig } = await scene.operator();
      await scene.webhook(clientConfig({ namespace: "$(touch x)'; touch x; '" }));
    },
    proof: [writeFails('failed calling webhook')],
    findings: { validating: { rule: 'webhook-service-missing', severity: 'critical' } },
    afterFix: [
      writeIsReviewed(),
      async ({ cluster }) => expect((await cluster.shell('test ! -e x')).code).toBe(0),
    ],
  },
];
