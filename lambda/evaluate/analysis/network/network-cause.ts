import { classifyCallError } from '../../../classify/call-errors.ts';
import type { Snapshot } from '../../../model/snapshot/snapshot.ts';
import type { CallPath } from '../call-path.ts';
import type { NotTested } from '../rule.ts';
import type { Fault } from '../target-rule.ts';
import { closedPort, type Blockage } from './closed-port.ts';
import { onOverlay } from './overlay.ts';
import { shutOutByPolicy } from './policy.ts';
import { endedBySidecar } from './sidecar.ts';

export type NetworkCause = Pick<Fault, 'cause' | 'evidence' | 'fix'>;

/** What is proven to stop calls, without any having been made. */
export function provenBlockage(callPath: CallPath, snapshot: Snapshot): Blockage | NotTested | undefined {
  const overlay = onOverlay(callPath, snapshot);
  return overlay?.isProven ? overlay : closedPort(callPath, snapshot);
}

/** Any other error came from the pod, and so shows that the way is open. */
export function mayBeBlocked(errors: string[]): boolean {
  const kind = errors.map(classifyCallError).find(Boolean)?.kind;
  return kind === undefined ? errors.length === 0 : kind === 'timeout' || kind === 'address-not-allowed';
}

/** Why calls that were seen to fail did not reach the server, if the network shows it. */
export function networkCause(
  callPath: CallPath,
  { errors, timedOut }: { errors: string[]; timedOut: boolean },
  snapshot: Snapshot,
): NetworkCause | undefined {
  if (callPath.backend.endpointSlices.status !== 'read') return undefined;
  const find = (): NetworkCause | undefined => {
    if (!mayBeBlocked(errors)) return endedBySidecar(callPath, errors);
    const proven = provenBlockage(callPath, snapshot);
    if (proven && !('notTested' in proven)) return proven;
    if (!timedOut) return undefined;
    const overlay = onOverlay(callPath, snapshot);
    const policy = shutOutByPolicy(callPath, snapshot);
    if (!overlay || !policy) return overlay ?? policy;
    // Neither is proven, so both are named.
    const advice = [overlay.fix.advice, policy.fix.advice].join(' ');
    return {
      ...overlay,
      evidence: [...overlay.evidence, ...policy.evidence],
      fix: { ...overlay.fix, advice },
    };
  };
  const found = find();
  return found && { cause: found.cause, evidence: found.evidence, fix: found.fix };
}
