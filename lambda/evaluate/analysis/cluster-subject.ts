import type { Resource } from '../../model/finding.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';

export interface ClusterSubject {
  resource: Resource;
}

export const NOT_AUDITED = 'Nothing in it was checked, so a broken webhook there would go unseen.';

export function clusterSubjects({ cluster }: Snapshot): ClusterSubject[] {
  return [{ resource: { kind: 'Cluster', name: cluster.id } }];
}
