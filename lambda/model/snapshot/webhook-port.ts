import type { Service, Workload } from './backend.ts';
import { hasLabels } from './selector.ts';

export type ServicePort = Service['spec']['ports'][number];
type ContainerPort = Workload['spec']['template']['spec']['containers'][number]['ports'][number];

const WEBHOOK = /webhook|admission|conversion/;
const MONITORING = /metrics|health|probe|pprof|monitoring/;
const CONTROLLER_RUNTIME_PORT = 9443;

export function portsOf({ spec }: Workload): ContainerPort[] {
  return spec.template.spec.containers.flatMap(({ ports }) => ports);
}

/** The ports that are for webhooks by name, or else by number. `usual` is the add-on's own default. */
export function webhookPortsOf(workload: Workload, usual = CONTROLLER_RUNTIME_PORT): ContainerPort[] {
  const ports = portsOf(workload).filter(({ name = '' }) => !MONITORING.test(name));
  const named = ports.filter(({ name = '' }) => WEBHOOK.test(name));
  return named.length > 0 ? named : ports.filter(({ containerPort }) => containerPort === usual);
}

/** These may serve a webhook or any other API. A pod's own 443 is for its users. */
export function httpsPortsOf(workload: Workload): ContainerPort[] {
  return portsOf(workload).filter(({ name, containerPort }) => name === 'https' && containerPort !== 443);
}

export function selectsWorkload({ metadata, spec }: Service, workload: Workload): boolean {
  return (
    metadata.namespace === workload.metadata.namespace &&
    Object.keys(spec.selector).length > 0 &&
    hasLabels(workload.spec.template.metadata.labels, spec.selector)
  );
}

export function leadsTo({ port, targetPort = port }: ServicePort, ports: ContainerPort[]): boolean {
  return ports.some(({ name, containerPort }) => targetPort === name || targetPort === containerPort);
}

export function isNamedForWebhooks({ name, targetPort = '' }: ServicePort): boolean {
  return WEBHOOK.test(`${name} ${targetPort}`) && !MONITORING.test(name);
}

/** Without those for monitoring, and those that carry users' traffic. */
export function portsThatMayServe({ spec }: Service): ServicePort[] {
  const isForUsers = spec.type === 'LoadBalancer' || spec.ports.some(({ port }) => port === 80);
  return spec.ports.filter((port) => (isForUsers ? isNamedForWebhooks(port) : !MONITORING.test(port.name)));
}
