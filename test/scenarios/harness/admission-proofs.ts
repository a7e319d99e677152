import { randomUUID } from 'node:crypto';
import { eventually } from '../../lab/index.ts';
import type { Proof } from './scenario.ts';
import type { Scene } from './scene.ts';

async function write(scene: Scene, key: string) {
  const name = randomUUID();
  const labels = { webhook: scene.stagedWebhook(key).metadata.name };
  const reply = await scene.cluster.tryCreate({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, labels },
  });
  const reached = scene.servers.some(({ requests }) => requests.some(({ request }) => request.name === name));
  return { accepted: reply.status === 201, reached, error: reply.body.message };
}

/** One write for each of the scene's webhooks, whatever comes of it. */
export const callEveryWebhook: Proof = (scene) =>
  Promise.all(scene.webhookKeys().map((key) => write(scene, key)));

/** The write succeeds, and the webhook has seen it. */
export const writeIsReviewed =
  (key = 'validating'): Proof =>
  (scene) =>
    eventually(async () => expect(await write(scene, key)).toEqual({ accepted: true, reached: true }));

export const writeIsNotReviewed =
  (key = 'validating'): Proof =>
  (scene) =>
    eventually(async () => expect(await write(scene, key)).toEqual({ accepted: true, reached: false }));

export const writeFails =
  (error: string | RegExp, key = 'validating'): Proof =>
  (scene) =>
    eventually(async () => expect((await write(scene, key)).error ?? 'accepted').toMatch(error));

/** Failing open hides the error, so the webhook fails closed for a moment to show that it is called. */
export async function failClosedOnce(scene: Scene, error: string | RegExp, key: string) {
  const configuration = scene.stagedWebhook(key);
  const webhooks = configuration.webhooks.map((webhook) => ({ ...webhook, failurePolicy: 'Fail' }));
  await scene.cluster.apply({ ...configuration, webhooks });
  await writeFails(error, key)(scene);
  await scene.cluster.apply(configuration);
}

export const writeFailsOpen =
  (error: string | RegExp, key = 'validating'): Proof =>
  async (scene) => {
    await failClosedOnce(scene, error, key);
    await writeIsNotReviewed(key)(scene);
  };
