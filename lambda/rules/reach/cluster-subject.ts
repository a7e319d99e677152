import type { Snapshot } from '../../snapshot/snapshot.ts';
import type { Resource } from '../finding.ts';

export interface ClusterSubject {
  resource: Resource;
}

export const NOT_AUDITED = 'Nothing in it was checked, so a broken webhook there would go unseen.';

export function clusterSubjects({ cluster }: Snapshot): ClusterSubject[] {
  return [{ resource: { kind: 'Cluster', name: cluster.id } }];
}
