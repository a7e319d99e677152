import { configSchema } from '../lambda/config/config.ts';
import * as values from '../lambda/config/values.ts';

const { name, roleName, externalId, controlPlaneLogs } = configSchema.shape;

/** What a member role must know of its hub. */
export const memberRoleShape = { name, roleName, externalId, controlPlaneLogs, hubAccount: values.accountId };

/** The hub's two roles that assume member roles. Fixed names let either side be deployed first. */
export function hubRoleNames(fleetName: string): { discover: string; audit: string } {
  return { discover: `${fleetName}-discover`, audit: `${fleetName}-audit` };
}
