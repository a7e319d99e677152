import { withEksClient, type EksAccess } from '../cluster/collect-from.ts';
import { firstContact } from '../cluster/collect.ts';
import { whyUnreachable } from '../cluster/unreachable.ts';
import type { Cluster } from '../snapshot/cluster.ts';
import type { Failure } from './checkup.ts';
import { explainUnreachable, explainUnread } from './explain.ts';
import { standardPermissions, tryPermissions } from './permissions.ts';

export function checkDirectly(
  access: EksAccess,
  cluster: Cluster,
  deadline: number,
): Promise<Failure | undefined> {
  return withEksClient(access, deadline, async (client) => {
    const unreachable = await firstContact(client).then(() => undefined, whyUnreachable);
    if (unreachable) return explainUnreachable(cluster, unreachable);

    const unread = await tryPermissions(client);
    return unread.filter(({ status }) => status === 'forbidden').length === standardPermissions().length
      ? explainUnreachable(cluster, { reason: 'forbidden', error: 'every permission is forbidden' })
      : explainUnread(cluster, unread);
  });
}
