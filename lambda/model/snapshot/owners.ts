import type { Pod, Workload } from './backend.ts';

/** The workload that made a pod. A Deployment's name is its ReplicaSet's, less the template hash. */
export function workloadOf({ metadata }: Pod): { kind: Workload['kind']; name: string } | undefined {
  const [owner] = metadata.ownerReferences;
  if (owner?.kind === 'StatefulSet' || owner?.kind === 'DaemonSet')
    return { kind: owner.kind, name: owner.name };
  return owner?.kind === 'ReplicaSet'
    ? { kind: 'Deployment', name: owner.name.replace(/-[^-]+$/, '') }
    : undefined;
}
