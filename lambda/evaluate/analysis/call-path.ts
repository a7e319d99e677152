import { unique } from '../../lists.ts';
import type { Backend, PodSpec, Service } from '../../model/snapshot/backend.ts';
import { fullName } from '../../model/snapshot/metadata.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { need } from '../../model/snapshot/source.ts';
import type { ServiceReference } from '../../model/snapshot/webhook.ts';
import { backendOf, type Target } from './target.ts';

/** The way from a target to its pods. */
export interface CallPath {
  reference: ServiceReference;
  /** As in "karpenter/karpenter". */
  name: string;
  backend: Backend;
  service: Service;
  /** The Service's entry for the port that is called, if it has one. */
  port: Service['spec']['ports'][number] | undefined;
}

export interface Endpoint {
  /** The pod's name, or the address where no pod is named. */
  name: string;
  address: string;
  port: number | undefined;
  ready: boolean;
}

/** Undefined for a URL, and for a missing Service, which has a rule of its own. */
export function callPathOf(
  { clientConfig: { service: reference } }: Pick<Target, 'clientConfig'>,
  snapshot: Snapshot,
): CallPath | undefined {
  // Calls to default/kubernetes loop back inside the API server.
  if (!reference || fullName(reference) === 'default/kubernetes') return undefined;
  const backend = backendOf(snapshot, reference);
  const service = need(backend.service);
  if (!service) return undefined;
  const port = service.spec.ports.find((candidate) => candidate.port === reference.port);
  return { reference, name: fullName(reference), backend, service, port };
}

/** As the API server resolves them: the Service port's name picks the endpoint port. */
export function endpointsOf({ backend, port }: CallPath): Endpoint[] {
  const endpoints = need(backend.endpointSlices).flatMap((slice) => {
    const slicePort = slice.ports.find(({ name }) => name === port?.name);
    if (!slicePort) return [];
    return slice.endpoints.map(({ addresses, conditions, targetRef }) => ({
      name: targetRef?.name ?? addresses.join(','),
      address: addresses[0] ?? '',
      port: slicePort.port ?? undefined,
      ready: conditions.ready !== false,
    }));
  });
  // A dual-stack pod is in two slices.
  return unique(endpoints, ({ name, ready }) => `${name} ${String(ready)}`);
}

/** The port that the control plane dials on a pod, if the pod has it. */
export function targetPortOn({ containers }: PodSpec, { port }: CallPath): number | undefined {
  const targetPort = port?.targetPort ?? port?.port;
  if (typeof targetPort !== 'string') return targetPort;
  return containers.flatMap(({ ports }) => ports).find(({ name }) => name === targetPort)?.containerPort;
}
