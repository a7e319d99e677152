import { stringify } from 'yaml';
import { crd, validatingConfiguration } from '../../lab/stage/manifests.ts';

export const toYaml = (objects: object[]) => objects.map((object) => stringify(object)).join('---\n');

export interface ReleaseOptions {
  app?: string;
  version?: string;
  image?: string;
  serviceName?: string;
  /** Laid over the Service reference of the configuration and the CRD. */
  calls?: object;
}

/** As a chart renders it for namespace `shop`: no caBundle and no path. */
export function release({
  app = 'billing',
  version = '2.0.0',
  image = version,
  serviceName = app,
  calls,
}: ReleaseOptions = {}) {
  const selector = { 'app.kubernetes.io/name': app, 'app.kubernetes.io/instance': app };
  const labels = { ...selector, 'app.kubernetes.io/version': version };
  const clientConfig = { service: { namespace: 'shop', name: serviceName, port: 443, ...calls } };
  const container = {
    name: 'controller',
    image: `mirror.example/${app}:${image}`,
    ports: [{ name: 'https', containerPort: 8443 }],
  };
  return {
    deployment: {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: app, labels },
      spec: { replicas: 2, template: { metadata: { labels: selector }, spec: { containers: [container] } } },
    },
    service: {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: serviceName, labels },
      spec: { selector, ports: [{ name: 'https', port: 443, targetPort: 'https' }] },
    },
    configuration: validatingConfiguration(app, { clientConfig, group: 'example.com' }, { labels }),
    crd: crd({ group: 'example.com', versions: ['v1', 'v2'], conversion: clientConfig }),
  };
}
