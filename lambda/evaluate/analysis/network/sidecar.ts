import type { Pod } from '../../../model/snapshot/backend.ts';
import { PORTS_OUTSIDE_MESH } from '../../../model/snapshot/metadata.ts';
import { ifRead } from '../../../model/snapshot/source.ts';
import { targetPortOn, type CallPath } from '../call-path.ts';
import { readyPodsOf } from '../ready-pods.ts';
import type { Fault } from '../target-rule.ts';

const SIDECAR = 'istio-proxy';
/** A mesh certificate names only a SPIFFE identity. */
const MESH_CERTIFICATE = /certificate is not valid for any names/;
/** A sidecar that demands mutual TLS can also just hang up, but so can the server. */
const HUNG_UP = /tls: certificate required|: EOF|connection reset by peer/;

/** With no `errors`, the calls must be known to fail without timing out. */
export function endedBySidecar(callPath: CallPath, errors: string[]): Omit<Fault, 'summary'> | undefined {
  const isProven = errors.some((error) => MESH_CERTIFICATE.test(error));
  if (!isProven && errors.length > 0 && !errors.some((error) => HUNG_UP.test(error))) return undefined;
  const pods = readyPodsOf(callPath, ifRead(callPath.backend.pods) ?? []);
  const pod = pods.find(hasSidecar);
  if (isProven && !pod && pods.length > 0) return withoutSan(callPath);
  const port = pod && targetPortOn(pod.spec, callPath);
  if (!pod || port === undefined) return undefined;
  const excluded = pod.metadata.annotations[PORTS_OUTSIDE_MESH]?.split(',').map(Number) ?? [];
  if (!isProven && excluded.includes(port)) return undefined;
  return {
    cause: `The ${SIDECAR} sidecar of the pods behind Service ${callPath.name} ${isProven ? "ends TLS with the mesh's certificate" : 'probably demands mutual TLS'}, so calls never reach the server.`,
    evidence: [{ field: `Pod ${pod.metadata.name}`, value: `has the sidecar ${SIDECAR}` }],
    fix: {
      advice: `Add ${port} to the annotation ${PORTS_OUTSIDE_MESH} in the pod template, or label the template sidecar.istio.io/inject: "false". ${isProven ? 'A new serving certificate would change nothing.' : "If that does not help, read the pods' logs for a panic."}`,
      lasting: "Set it in the chart's values, so that an upgrade keeps it.",
    },
  };
}

function withoutSan({ name, reference }: CallPath): Omit<Fault, 'summary'> {
  return {
    cause: `The certificate that Service ${name} serves has no subject alternative name (SAN).`,
    evidence: [],
    fix: { advice: `Issue it again with ${reference.name}.${reference.namespace}.svc as a SAN.` },
  };
}

/** A native sidecar is an init container. A gateway has the proxy and nothing else. */
function hasSidecar({ spec, status }: Pod): boolean {
  const names = [...spec.containers, ...status.initContainerStatuses].map(({ name }) => name);
  return names.includes(SIDECAR) && spec.containers.some(({ name }) => name !== SIDECAR);
}
