import { STSClient } from '@aws-sdk/client-sts';
import { AWS_CLIENT_OPTIONS } from '../aws.ts';
import { createClient } from '../cluster/client.ts';
import { collect } from '../cluster/collect.ts';
import type { Config } from '../config/config.ts';
import { unreachableSnapshot } from '../snapshot/snapshot.ts';
import { ifRead } from '../snapshot/source.ts';
import { connect } from './connect.ts';
import { discoverClusters } from './discover.ts';
import type { Fleet } from './fleet.ts';
import { roleSessions } from './roles.ts';

export function eksFleet(config: Config, homeRegion: string | undefined): Fleet {
  const sts = new STSClient({ ...AWS_CLIENT_OPTIONS, region: homeRegion });
  const assumeRole = roleSessions(sts, config.externalId);
  return {
    discover: () => discoverClusters(config, sts, assumeRole),
    async collect(member, deadline, last) {
      if (member.unreachable) return unreachableSnapshot(member.cluster, member.unreachable, new Date());
      const connection = connect(member, assumeRole);
      try {
        return await collect(createClient(connection, { deadline }), member.cluster, {
          earlierReadings: ifRead(last?.counters),
        });
      } finally {
        connection.agent.destroy();
      }
    },
  };
}
