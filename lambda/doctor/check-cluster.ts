import { STSClient } from '@aws-sdk/client-sts';
import { AWS_CLIENT_OPTIONS } from '../aws.ts';
import type { Config } from '../config/config.ts';
import { messageOf } from '../errors.ts';
import { collectorFor } from '../fleet/collector.ts';
import { eksFleet } from '../fleet/eks-fleet.ts';
import type { Member } from '../fleet/fleet.ts';
import { roleSessions } from '../fleet/roles.ts';
import { tokenSource } from '../fleet/token.ts';
import { checkDirectly } from './check-directly.ts';
import { checkSnapshot } from './check-snapshot.ts';
import type { Checkup } from './checkup.ts';
import { explainUnreachable } from './explain.ts';

const TIME_PER_CLUSTER_MS = 90_000;

/** Takes the route that the audit takes. It never throws: a failure is part of the result. */
export function clusterChecker(
  config: Config,
  homeRegion: string | undefined,
): (member: Member) => Promise<Checkup> {
  const fleet = eksFleet(config, homeRegion);
  const sts = new STSClient({ ...AWS_CLIENT_OPTIONS, region: homeRegion });
  const assumeRole = roleSessions(sts, config.externalId);

  return async (member) => {
    const { cluster, endpoint, unreachable } = member;
    const collector = collectorFor(config.collectors, cluster)?.name;
    const about = { kind: 'cluster', id: cluster.id, collector } as const;
    const deadline = Date.now() + TIME_PER_CLUSTER_MS;
    try {
      // For a cluster that was not described, the fleet answers without a call.
      if (collector !== undefined || unreachable || !endpoint)
        return { ...about, ...checkSnapshot(await fleet.collect(member, deadline, undefined)) };
      const access = { ...endpoint, token: tokenSource(cluster, assumeRole) };
      return { ...about, failure: await checkDirectly(access, cluster, deadline) };
    } catch (error) {
      const failure = explainUnreachable(cluster, { reason: 'not-audited', error: messageOf(error) });
      return { ...about, failure };
    }
  };
}
