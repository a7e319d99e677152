import { rmSync } from 'node:fs';
import {
  App,
  CfnParameter,
  CfnStackSet,
  FileSystem,
  LegacyStackSynthesizer,
  Stack,
  Token,
} from 'aws-cdk-lib';
import { Construct } from 'constructs';
import * as z from 'zod';
import * as values from '../lambda/config/values.ts';
import { strictObject, validate } from '../lambda/input/validate.ts';
import { memberRoleShape } from './identity.ts';
import { MemberRole } from './member-role.ts';
import type { FleetIdentityProps, MemberRoleStackSetProps } from './props.ts';

/**
 * One suspended account must not undo the rest, and the hub reports each account that lacks the role.
 * CloudFormation rounds down, so this is every account but one, in a fleet of up to 100.
 */
const TOLERATED_FAILURE_PERCENT = 99;

const isLiteral = (text: string): boolean => !Token.isUnresolved(text);
const NOT_LITERAL = "expected a value known at synthesis, since it is written into the StackSet's template";

const propsSchema = strictObject({
  ...memberRoleShape,
  name: memberRoleShape.name.refine(isLiteral, NOT_LITERAL),
  roleName: memberRoleShape.roleName.refine(isLiteral, NOT_LITERAL),
  units: z.array(values.unitId).min(1),
  callAs: values.callAs.default('SELF'),
});

/** Puts the member role in every account of some organizational units, and in those that join later. */
export class MemberRoleStackSet extends Construct {
  constructor(scope: Construct, id: string, props: MemberRoleStackSetProps) {
    super(scope, id);
    const { units, callAs, hubAccount, externalId, name, roleName, controlPlaneLogs } = validate(
      propsSchema,
      props,
      this.node.path,
    );
    const parameters = Object.entries({ HubAccountId: hubAccount, ExternalId: externalId }).flatMap(
      ([parameterKey, parameterValue]) =>
        parameterValue === undefined ? [] : { parameterKey, parameterValue },
    );
    new CfnStackSet(this, 'StackSet', {
      stackSetName: `${name}-member-role`,
      permissionModel: 'SERVICE_MANAGED',
      callAs,
      capabilities: ['CAPABILITY_NAMED_IAM'],
      autoDeployment: { enabled: true, retainStacksOnAccountRemoval: false },
      operationPreferences: {
        maxConcurrentPercentage: 25,
        failureTolerancePercentage: TOLERATED_FAILURE_PERCENT,
      },
      // IAM is global, so one region is enough. The hub's own stack makes the role in its account.
      stackInstancesGroup: [
        {
          regions: [Stack.of(this).region],
          deploymentTargets: {
            organizationalUnitIds: units,
            accountFilterType: 'DIFFERENCE',
            accounts: [hubAccount],
          },
        },
      ],
      parameters,
      templateBody: memberRoleTemplate({ name, roleName, externalId, controlPlaneLogs }),
    });
  }
}

/** Synthesised in an app of its own, so that the StackSet and the single-account stack share one definition. */
function memberRoleTemplate({ name, roleName, externalId, controlPlaneLogs }: FleetIdentityProps): string {
  const app = new App({
    analyticsReporting: false,
    autoSynth: false,
    outdir: FileSystem.mkdtemp('auditor-member-role-'),
  });
  const stack = new Stack(app, 'MemberRole', { synthesizer: new LegacyStackSynthesizer() });
  const parameter = (parameterId: string): string => new CfnParameter(stack, parameterId).valueAsString;
  new MemberRole(stack, 'MemberRole', {
    name,
    roleName,
    controlPlaneLogs,
    hubAccount: parameter('HubAccountId'),
    externalId: externalId && parameter('ExternalId'),
  });
  const body = JSON.stringify(app.synth().getStackArtifact(stack.artifactId).template);
  rmSync(app.outdir, { recursive: true });
  return body;
}
