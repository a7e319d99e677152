import {
  CfnOutput,
  CfnParameter,
  Fn,
  LegacyStackSynthesizer,
  Stack,
  type App,
  type StackProps,
} from 'aws-cdk-lib';
import type { Config } from '../lambda/config/config.ts';
import { HUB_STACK } from '../lambda/config/deployed.ts';
import { propsOfConfig } from './auditor-config.ts';
import { Auditor, Collector, MemberRole, MemberRoleStackSet } from './index.ts';

/** The stacks that a configuration calls for. With no other account in it, that is the hub alone. */
export function addStacks(app: App, config: Config): void {
  const {
    name,
    roleName,
    externalId,
    controlPlaneLogs,
    accounts,
    organization,
    collectors,
    logRetentionDays,
  } = config;
  new Auditor(
    new Stack(app, HUB_STACK, { description: 'Audits EKS clusters for broken webhooks and CRDs' }),
    'Auditor',
    propsOfConfig(config),
  );

  if (accounts || organization) {
    const stack = new Stack(app, `${HUB_STACK}MemberRole`, withoutBootstrap());
    new MemberRole(stack, 'MemberRole', {
      name,
      roleName,
      externalId,
      controlPlaneLogs,
      hubAccount: hubAccountOf(stack),
    });
  }
  if (organization) {
    const stack = new Stack(app, `${HUB_STACK}StackSet`, withoutBootstrap());
    const rootId = (): string =>
      new CfnParameter(stack, 'OrganizationRootId', { allowedPattern: 'r-[0-9a-z]{4,32}' }).valueAsString;
    const callAs = new CfnParameter(stack, 'CallAs', {
      default: 'SELF',
      allowedValues: ['SELF', 'DELEGATED_ADMIN'],
    }).valueAsString;
    new MemberRoleStackSet(stack, 'MemberRoles', {
      name,
      roleName,
      externalId,
      controlPlaneLogs,
      hubAccount: hubAccountOf(stack),
      units: organization.units ?? [rootId()],
      callAs,
    });
  }
  for (const { name: collectorName, account, region, vpc } of collectors) {
    // One with no `vpc` is deployed from another app.
    if (!vpc) continue;
    const stack = new Stack(app, `${HUB_STACK}Collector-${collectorName}`, { env: { account, region } });
    const { securityGroupIds } = new Collector(stack, 'Collector', {
      name: collectorName,
      vpc,
      logRetentionDays,
    });
    new CfnOutput(stack, 'SecurityGroupIds', { value: Fn.join(',', securityGroupIds) });
  }
}

/**
 * For a stack with no assets, deployed with the caller's own credentials. BootstraplessSynthesizer will not do:
 * it still hands CloudFormation the bootstrap's execution role.
 */
function withoutBootstrap(): StackProps {
  return { synthesizer: new LegacyStackSynthesizer() };
}

function hubAccountOf(stack: Stack): string {
  return new CfnParameter(stack, 'HubAccountId', {
    description: 'The account that the auditor is deployed in',
    allowedPattern: String.raw`\d{12}`,
  }).valueAsString;
}
