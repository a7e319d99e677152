import { latestMeanSeconds } from '../../model/snapshot/counters.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { calleeOf } from './ca-bundle.ts';
import { CALL_ERRORS, classifyCallError, type CallError } from '../../classify/call-errors.ts';
import { endpointsOf, callPathOf } from './call-path.ts';
import type { Fault } from './target-rule.ts';
import { backendOf, type Target } from './target.ts';
import type { Testimony } from './testimony.ts';

const TIMED_OUT_SHARE = 0.9;

/** Turns the API server's own errors about a target into a cause and a cure. */
export function diagnose(
  target: Target,
  testimony: Testimony,
  snapshot: Snapshot,
): Pick<Fault, 'cause' | 'fix'> {
  const { errors } = testimony;
  const known = errors.map(classifyCallError).find(Boolean) ?? timeoutIn(testimony, target);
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

/** A webhook that fails open leaves no error, but calls that last as long as they may have timed out. */
function timeoutIn({ series }: Testimony, target: Target): CallError | undefined {
  if (target.type === 'conversion') return undefined;
  return latestMeanSeconds(series) >= target.webhook.timeoutSeconds * TIMED_OUT_SHARE
    ? CALL_ERRORS.find(({ kind }) => kind === 'timeout')
    : undefined;
}

/** The control plane dials the pod, so the port that must be open is the pod's and not the Service's. */
export function podPort(target: Pick<Target, 'clientConfig'>, snapshot: Snapshot): string {
  const { service } = target.clientConfig;
  const isKnown = service && backendOf(snapshot, service).endpointSlices.status === 'read';
  const callPath = isKnown ? callPathOf(target, snapshot) : undefined;
  const port = callPath && (endpointsOf(callPath)[0]?.port ?? callPath.port?.targetPort);
  return port === undefined ? "the webhook's port" : `target port ${port}`;
}
