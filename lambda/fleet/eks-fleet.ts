import { STSClient } from '@aws-sdk/client-sts';
import { AWS_CLIENT_OPTIONS } from '../aws.ts';
import { collectFrom } from '../cluster/collect-from.ts';
import type { Config } from '../config/config.ts';
import { messageOf } from '../errors.ts';
import { unreachableSnapshot } from '../snapshot/snapshot.ts';
import { ifRead } from '../snapshot/source.ts';
import { askCollector, collectorFor, type CollectorCall } from './collector.ts';
import { discoverClusters } from './discover.ts';
import type { Fleet } from './fleet.ts';
import { memberRoleArn, roleSessions } from './roles.ts';
import { tokenSource } from './token.ts';

export function eksFleet(config: Config, homeRegion: string | undefined): Fleet {
  const sts = new STSClient({ ...AWS_CLIENT_OPTIONS, region: homeRegion });
  const assumeRole = roleSessions(sts, config.externalId);
  return {
    discover: (deadline) => discoverClusters(config, sts, assumeRole, deadline),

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
        return await askCollector(collector, prepare, deadline);
      } catch (error) {
        return unreachableSnapshot(cluster, { reason: 'collector', error: messageOf(error) }, new Date());
      }
    },
  };
}
