import type { Snapshot } from '../../snapshot/snapshot.ts';
import { classifyCallError } from '../call-errors.ts';
import { calleeOf } from './ca-bundle.ts';
import { endpointsOf, routeOf } from './route.ts';
import type { Fault } from './target-rule.ts';
import { backendOf, type Target } from './target.ts';

/** Turns the API server's own errors about a target into a cause and a cure. */
export function diagnose(target: Target, errors: string[], snapshot: Snapshot): Pick<Fault, 'cause' | 'fix'> {
  const known = errors.map(classifyCallError).find(Boolean);
  const lasting =
    'Audit again after each upgrade of the operator, and after each change to node security groups.';
  if (known)
    return {
      cause: known.cause(calleeOf(target)),
      fix: { advice: known.cure(podPort(target, snapshot)), lasting },
    };
  // With no URL in it, the error is the webhook's own verdict and not a failure to reach it.
  if (errors.some((error) => /conversion webhook for .* failed: (?!Post )/.test(error))) {
    return {
      cause: `The conversion webhook behind ${calleeOf(target)} is reached, but refuses to convert.`,
      fix: {
        advice: 'Check that the running release knows every version that the CRD serves, and read its logs.',
        lasting,
      },
    };
  }
  return {
    cause: `Calls to ${calleeOf(target)} fail, although the objects that describe it look right.`,
    fix: {
      advice: `Read the webhook's logs. Check its serving certificate, and that the cluster security group can reach ${podPort(target, snapshot)}.`,
      lasting,
    },
  };
}

/** The control plane dials the pod, so the port that must be open is the pod's and not the Service's. */
export function podPort(target: Pick<Target, 'clientConfig'>, snapshot: Snapshot): string {
  const { service } = target.clientConfig;
  const isKnown = service && backendOf(snapshot, service).endpointSlices.status === 'read';
  const route = isKnown ? routeOf(target, snapshot) : undefined;
  const port = route && (endpointsOf(route)[0]?.port ?? route.port?.targetPort);
  return port === undefined ? "the webhook's port" : `target port ${port}`;
}
