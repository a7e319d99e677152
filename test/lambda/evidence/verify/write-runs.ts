import { generateKeyPairSync, sign } from 'node:crypto';
import { configSchema } from '../../../../lambda/config/config.ts';
import type { Job } from '../../../../lambda/job/job.ts';
import { createLogger } from '../../../../lambda/log.ts';
import type { Signer } from '../../../../lambda/model/manifest.ts';
import type { Snapshot } from '../../../../lambda/model/snapshot/snapshot.ts';
import { shippedProducts } from '../../../../lambda/products/load.ts';
import type { Store } from '../../../../lambda/store/store.ts';

const PLACE = { account: '111111111111', region: 'eu-west-1' };

export const clusterNamed = (name: string) => ({
  id: `arn:aws:eks:${PLACE.region}:${PLACE.account}:cluster/${name}`,
  name,
  ...PLACE,
});

/** Signs as KMS does, with a key that lives only in memory. */
export function localSigner() {
  const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const keyArn = `arn:aws:kms:${PLACE.region}:${PLACE.account}:key/local`;
  const signer: Signer = {
    keyArn,
    sign: async (message) => ({
      schemaVersion: 1,
      keyArn,
      algorithm: 'ECDSA_SHA_256',
      signature: sign('sha256', Buffer.from(message), privateKey).toString('base64'),
    }),
  };
  return { signer, publicKey, pem: publicKey.export({ type: 'spki', format: 'pem' }) };
}

/** The real job, over a fleet that answers with these snapshots. */
export function jobOver(store: Store, snapshots: Snapshot[], settings: object = {}): Job {
  return {
    config: configSchema.parse({ settleSeconds: 0, ...settings }),
    store,
    stateStore: store,
    fleet: {
      discover: async () => ({
        members: snapshots.map(({ cluster }) => ({ cluster })),
        listed: [PLACE],
        failures: [],
        excluded: [],
      }),
      collect: async ({ cluster }) => snapshots.find((snapshot) => snapshot.cluster.id === cluster.id)!,
    },
    publish: async () => undefined,
    emitMetrics: () => undefined,
    catalogue: shippedProducts(),
    log: createLogger('silent'),
  };
}
