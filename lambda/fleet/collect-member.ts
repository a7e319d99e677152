import { collectFrom } from '../cluster/collect-from.ts';
import { messageOf } from '../errors.ts';
import { unreachableSnapshot } from '../snapshot/snapshot.ts';
import { ifRead } from '../snapshot/source.ts';
import type { FleetAccess } from './access.ts';
import { collectorFor } from './collector-for.ts';
import type { CollectorCall } from './collector.ts';
import type { Fleet } from './fleet.ts';
import { memberRoleArn } from './roles.ts';
import { tokenSource } from './token.ts';

/** Reads a cluster directly, or through the collector that serves it. */
export function eksCollection({ config, assumeRole }: FleetAccess): Pick<Fleet, 'collect'> {
  return {
    async collect({ cluster: described, endpoint, unreachable }, deadline, last) {
      const collector = collectorFor(config.collectors, described);
      const cluster = { ...described, collector: collector?.name };
      if (unreachable) return unreachableSnapshot(cluster, unreachable, new Date());
      if (!endpoint) throw new Error(`EKS gave no endpoint for ${cluster.id}`);
      const token = tokenSource(cluster, assumeRole);
      const earlierReadings = ifRead(last?.counters) ?? [];
      if (!collector) return collectFrom({ ...endpoint, token }, cluster, deadline, { earlierReadings });

      const prepare = async (): Promise<CollectorCall> => ({
        credentials: await assumeRole(memberRoleArn(collector, config.roleName)),
        request: { schemaVersion: 1, cluster, endpoint, token: await token(false), earlierReadings },
      });
      try {
        const { askCollector } = await import('./collector.ts');
        return await askCollector(collector, prepare, deadline);
      } catch (error) {
        return unreachableSnapshot(cluster, { reason: 'collector', error: messageOf(error) }, new Date());
      }
    },
  };
}
