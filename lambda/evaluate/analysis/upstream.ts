import type { Resource } from '../../model/finding.ts';
import type { Pod } from '../../model/snapshot/backend.ts';
import { isLive } from '../../model/snapshot/live-pod.ts';
import { ifRead, UnreadSource } from '../../model/snapshot/source.ts';
import { productOfCrd } from '../../products/lookup.ts';
import { recognise } from '../../products/recognise.ts';
import type { CallPath } from './call-path.ts';
import { gatedNodeWrites } from './deadlock.ts';
import type { Context, Problem } from './rule.ts';
import { listedTargets, type AdmissionTarget } from './target.ts';

/** Which other findings would explain why a Service has no ready pod. */
export function upstreamOf(
  { backend }: CallPath,
  needsNode: boolean,
  { snapshot, catalogue }: Context,
): Problem['followsFrom'] {
  const workloads = ifRead(backend.workloads) ?? [];
  const pods = ifRead(backend.pods)?.filter(isLive) ?? [];
  const webhooksOf = ({ kind, name }: Resource): AdmissionTarget[] =>
    listedTargets(snapshot)
      .filter((target) => target.type !== 'conversion')
      .filter(({ resource }) => resource.kind === kind && resource.name === name);

  if (needsNode) {
    return ({ rule, resource }) =>
      rule.audit === 'webhook' &&
      webhooksOf(resource).some(({ webhook }) => {
        try {
          return gatedNodeWrites(webhook, pods, snapshot).length > 0;
        } catch (error) {
          if (error instanceof UnreadSource) return false;
          throw error;
        }
      });
  }
  if (pods.length === 0) {
    const refusals = workloads
      .filter(({ spec }) => spec.replicas !== 0)
      .flatMap(({ status }) => status.conditions)
      .filter(({ type, status }) => type === 'ReplicaFailure' && status === 'True');
    return ({ rule, resource }) =>
      rule.audit === 'webhook' &&
      webhooksOf(resource).some(({ webhook }) =>
        refusals.some(({ message }) => message?.includes(`failed calling webhook "${webhook.name}"`)),
      );
  }
  const product = workloads.map((workload) => recognise(catalogue, workload)?.product).find(Boolean);
  if (!product || !pods.every(keepsExiting)) return undefined;
  // A controller exits when it cannot read its own objects.
  return ({ rule, resource }) =>
    (rule.audit === 'operator' || (rule.audit === 'conversion' && rule.kind === 'dangling')) &&
    productOfCrd(catalogue, resource.name) === product;
}

function keepsExiting({ status }: Pod): boolean {
  return status.containerStatuses.some(
    ({ state, lastState }) =>
      state.waiting?.reason === 'CrashLoopBackOff' && lastState.terminated?.reason !== 'OOMKilled',
  );
}
