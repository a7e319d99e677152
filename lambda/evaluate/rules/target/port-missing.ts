import { ifRead } from '../../../model/snapshot/source.ts';
import {
  isNamedForWebhooks,
  leadsTo,
  portsThatMayServe,
  webhookPortsOf,
  type ServicePort,
} from '../../../model/snapshot/webhook-port.ts';
import { callPathOf, type CallPath } from '../../analysis/call-path.ts';
import { webhookCaller } from '../../analysis/caller.ts';
import { patchService } from '../../analysis/commands.ts';
import type { TargetRule } from '../../analysis/target-rule.ts';

export const portMissing: TargetRule = {
  id: 'port-missing',
  kind: 'dangling',
  answers: ['port-not-found'],
  preflight: { hasVariants: true },
  title: 'The port is not on the Service',
  description:
    "The port that is called must be a `port` of the Service; a `targetPort` does not count. The finding gives a patch when it is clear which of the Service's ports was meant.",

  check(target, { snapshot, catalogue }) {
    const callPath = callPathOf(target, snapshot);
    // An ExternalName Service needs no ports, and has a rule of its own.
    if (!callPath || callPath.port || callPath.service.spec.type === 'ExternalName') return undefined;

    const called = callPath.reference.port;
    const { ports } = callPath.service.spec;
    const offered =
      ports.map(({ name, port }) => (name ? `${port} (${name})` : port)).join(', ') || 'no port';
    const meant = intendedPort(
      callPath,
      webhookCaller(target, callPath.reference, catalogue).component?.port,
    );
    const mixUp = meant?.targetPort === called ? ` ${called} is the pod's port, not the Service's.` : '';
    return {
      summary: `Service ${callPath.name} has no port ${called}.`,
      cause: `Calls go to port ${called} of Service ${callPath.name}, which offers ${offered}.${mixUp}`,
      evidence: [
        { field: `${target.field}.service.port`, value: String(called) },
        { field: `Service ${callPath.name} spec.ports`, value: offered },
      ],
      fix: meant
        ? { commands: [patchService(target, { port: meant.port })] }
        : {
            advice: `Add port ${called} to the Service. If the operator's webhook was switched off, switch it on again or remove what still calls it.`,
          },
    };
  },
};

/** "https" in a port's name proves nothing: metrics and an add-on's other APIs have it too. */
function intendedPort(
  { service, reference, backend }: CallPath,
  usual: number | undefined,
): ServicePort | undefined {
  const candidates = portsThatMayServe(service);
  const podPorts = (ifRead(backend.workloads) ?? []).flatMap((workload) => webhookPortsOf(workload, usual));
  const likely = candidates.filter(
    (port) => isNamedForWebhooks(port) || (podPorts.length > 0 ? leadsTo(port, podPorts) : port.port === 443),
  );
  return (
    candidates.find(({ targetPort }) => targetPort === reference.port) ??
    (likely.length === 1 ? likely[0] : undefined)
  );
}
