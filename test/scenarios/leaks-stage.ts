import type { OperatorOptions } from '../lab/index.ts';
import type { Scene } from './harness/scene.ts';

export const releaseLabels = (version: string) => ({
  'helm.sh/chart': `ledger-${version}`,
  'app.kubernetes.io/version': version,
});

/** The metadata of a configuration that this release shipped. */
export const shippedIn = (version: string) => ({ metadata: { labels: releaseLabels(version) } });

/** Release 2.0.0, with the two replicas that keep it clear of other rules. */
export const running = (scene: Scene, options: Partial<OperatorOptions> = {}) =>
  scene.operator({
    labels: releaseLabels('2.0.0'),
    image: 'registry.example/ledger:2.0.0',
    pods: ['ready', 'ready'],
    ...options,
  });

/** Makes the configurations `old` and `new` intercept the same requests. */
export const sameRequests = ({ id }: Scene) => ({
  objectSelector: {
    matchExpressions: [{ key: 'webhook', operator: 'In', values: [`${id}-old`, `${id}-new`] }],
  },
});
