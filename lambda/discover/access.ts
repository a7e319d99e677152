import { STSClient } from '@aws-sdk/client-sts';
import { AWS_CLIENT_OPTIONS } from '../aws.ts';
import type { Config } from '../config/config.ts';
import { roleSessions, type AssumeRole } from './roles.ts';

/** The auditor's way into the member accounts. */
export interface FleetAccess {
  config: Config;
  sts: STSClient;
  assumeRole: AssumeRole;
}

export function fleetAccess(config: Config, homeRegion: string | undefined): FleetAccess {
  const sts = new STSClient({ ...AWS_CLIENT_OPTIONS, region: homeRegion });
  return { config, sts, assumeRole: roleSessions(sts, config.externalId) };
}
