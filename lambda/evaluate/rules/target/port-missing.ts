import type { Service } from '../../../model/snapshot/backend.ts';
import { callPathOf } from '../../analysis/call-path.ts';
import { patchService } from '../../analysis/commands.ts';
import type { TargetRule } from '../../analysis/target-rule.ts';

type ServicePort = Service['spec']['ports'][number];

export const portMissing: TargetRule = {
  id: 'port-missing',
  kind: 'dangling',
  answers: ['port-not-found'],
  preflight: { hasVariants: true },
  title: 'The port is not on the Service',
  description:
    "The port that is called must be a `port` of the Service; a `targetPort` does not count. The finding gives a patch when it is clear which of the Service's ports was meant.",

  check(target, { snapshot }) {
    const callPath = callPathOf(target, snapshot);
    // An ExternalName Service needs no ports, and has a rule of its own.
    if (!callPath || callPath.port || callPath.service.spec.type === 'ExternalName') return undefined;

    const called = callPath.reference.port;
    const { ports } = callPath.service.spec;
    const offered =
      ports.map(({ name, port }) => (name ? `${port} (${name})` : port)).join(', ') || 'no port';
    const meant = intendedPort(ports, called);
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

function intendedPort(ports: ServicePort[], called: number): ServicePort | undefined {
  const candidates = ports.filter(({ name }) => !/metrics|health|probe|pprof/.test(name));
  const likely = candidates.filter(
    ({ name, port }) => /webhook|https|admission/.test(name) || port % 1000 === 443,
  );
  return (
    candidates.find(({ targetPort }) => targetPort === called) ??
    (likely.length === 1 ? likely[0] : undefined)
  );
}
