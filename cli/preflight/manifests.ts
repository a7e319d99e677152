import type { Namespace, Service, Workload } from '../../lambda/snapshot/backend.ts';
import type { Crd } from '../../lambda/snapshot/crd.ts';
import type { WebhookConfiguration } from '../../lambda/snapshot/webhook.ts';

/** The objects of a change that bear on webhooks, trimmed as a snapshot's are. Services and workloads have their namespace. */
export interface Manifests {
  mutating: WebhookConfiguration[];
  validating: WebhookConfiguration[];
  crds: Crd[];
  services: Service[];
  workloads: Workload[];
  namespaces: Namespace[];
}
