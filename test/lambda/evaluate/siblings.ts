import { read } from '../../../lambda/model/snapshot/source.ts';
import { bundleOf, deployment, GOOD_BUNDLE, type Changes } from './build-snapshot.ts';

export const OLD_BUNDLE = await bundleOf([-300, 265]);

export const versioned = (version: string) => ({ labels: { 'app.kubernetes.io/version': version } });

/** The base Deployment under the chart for one release, running the image of another. */
export function running(chart: string, image = chart) {
  const { metadata, spec, ...rest } = deployment(2);
  const containers = [{ ...spec.template.spec.containers[0], image: `billing:${image}` }];
  return {
    ...rest,
    metadata: { ...metadata, ...versioned(chart) },
    spec: { ...spec, template: { ...spec.template, spec: { containers } } },
  };
}

/** Adds the mutating configuration `sibling`, which calls the base snapshot's Service. */
export function sibling(caBundle = GOOD_BUNDLE, metadata = {}): Pick<Changes, 'snapshot'> {
  const webhook = {
    name: 'sibling.example.com',
    clientConfig: { service: { namespace: 'billing', name: 'hook' }, caBundle },
    rules: [{ operations: ['CREATE'], apiGroups: ['example.com'], resources: ['widgets'] }],
  };
  return {
    snapshot: { mutating: read([{ metadata: { name: 'sibling', ...metadata }, webhooks: [webhook] }]) },
  };
}

export const ownCalls = (failed: number, answered: number) => ({
  type: 'validating',
  name: 'check.example.com',
  failed,
  answered,
});
export const siblingCalls = (failed: number, answered: number) => ({
  type: 'mutating',
  name: 'sibling.example.com',
  failed,
  answered,
});
