import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { HUB_STACK } from '../../lambda/config/deployed.ts';
import { HOME_ACCOUNT, type Aws } from '../lab/index.ts';
import { createResources } from './create-resources.ts';
import { invokeBundle, type Outcome } from './invoke-bundle.ts';
import { resolveIntrinsics } from './resolve-intrinsics.ts';

const MAX_ENVIRONMENT_BYTES = 4096;

interface DeployOptions {
  stack?: string;
  account?: string;
  region?: string;
  parameters?: Record<string, string>;
}

interface LabFunction {
  arn: string;
  roleArn: string;
  /** As the template has it. */
  environment: Record<string, string>;
  /** A test may shorten it. */
  timeoutSeconds: number;
  invocations: (Outcome & { event: unknown })[];
  invoke(event: unknown): Promise<Outcome>;
}

export type Deployment = Awaited<ReturnType<typeof deployInLab>>;

/**
 * Does CloudFormation's part for one stack of the assembly that `synthesiseApp` made. A suite that
 * uses it must name runNode24 in its source, where scripts/test.mjs looks for what a suite needs.
 */
export async function deployInLab(aws: Aws, assembly: string, options: DeployOptions = {}) {
  const { stack = HUB_STACK, account = HOME_ACCOUNT, region = 'us-east-1', parameters } = options;
  const read = (kind: string) => JSON.parse(readFileSync(join(assembly, `${stack}.${kind}.json`), 'utf8'));
  const template = read('template');
  const { values, buckets, topics, client } = await createResources(aws, template, account, region);
  Object.assign(
    values,
    {
      'AWS::StackName': stack,
      'AWS::StackId': `arn:aws:cloudformation:${region}:${account}:stack/${stack}/id`,
    },
    parameters,
  );

  /** The resolved properties of each resource of a type, with its `ref` and `arn`. */
  const resources = (type: string) =>
    Object.keys(template.Resources)
      .filter((id) => template.Resources[id].Type === type)
      .map((id) => ({
        id,
        ref: values[id],
        arn: values[`${id}.Arn`],
        ...resolveIntrinsics(template.Resources[id].Properties ?? {}, values),
      }));
  const assetOf = ({ S3Key }) =>
    join(assembly, read('assets').files[S3Key.replace(/\.zip$/, '')].source.path);

  function addFunction({ arn, Role, Code, Handler, Timeout, Environment, Layers = [] }): LabFunction {
    const environment: Record<string, string> = Environment?.Variables ?? {};
    assert(
      Buffer.byteLength(JSON.stringify(environment)) <= MAX_ENVIRONMENT_BYTES,
      `${arn}: environment too large`,
    );
    // Lambda unpacks a layer into /opt, which a test may not write to.
    const layer = resources('AWS::Lambda::LayerVersion').find(({ ref }) => Layers.includes(ref));
    const variables = Object.entries(environment).map(([name, value]) => [
      name,
      layer ? value.replace(/^\/opt(?=\/)/, assetOf(layer.Content)) : value,
    ]);
    const deployed: LabFunction = {
      arn,
      roleArn: Role,
      environment,
      timeoutSeconds: Timeout,
      invocations: [],
      async invoke(event) {
        const { accessKeyId, secretAccessKey, sessionToken } = await aws.credentialsFor(Role);
        const env = {
          ...Object.fromEntries(variables),
          ...aws.env,
          AWS_REGION: region,
          AWS_DEFAULT_REGION: region,
          AWS_ACCESS_KEY_ID: accessKeyId,
          AWS_SECRET_ACCESS_KEY: secretAccessKey,
          AWS_SESSION_TOKEN: sessionToken,
        };
        const { timeoutSeconds } = deployed;
        const outcome = await invokeBundle({
          bundle: assetOf(Code),
          handler: Handler,
          timeoutSeconds,
          env,
          event,
        });
        deployed.invocations.push({ ...outcome, event });
        return outcome;
      },
    };
    aws.addFunction(arn, async (event) => {
      const { result, error } = await deployed.invoke(event);
      if (error) throw Object.assign(new Error(), error);
      return result;
    });
    return deployed;
  }

  /** By the name of the construct: discover, audit, report, post or collect. */
  const functions: Record<string, LabFunction> = Object.fromEntries(
    resources('AWS::Lambda::Function').map((resource) => [
      /([A-Z][a-z]+)Function[0-9A-F]{8}$/.exec(resource.id)![1].toLowerCase(),
      addFunction(resource),
    ]),
  );

  let memberRoleArn: string | undefined;
  for (const { arn, AssumeRolePolicyDocument } of resources('AWS::IAM::Role')) {
    const { Principal, Condition } = AssumeRolePolicyDocument.Statement[0];
    if (!Principal.AWS) continue;
    memberRoleArn = aws.addRole(account, arn.split(':role/')[1], {
      trusts: Condition.ArnEquals['aws:PrincipalArn'],
      externalId: Condition.StringEquals?.['sts:ExternalId'],
    });
  }

  const outputs: Record<string, string> = Object.fromEntries(
    Object.keys(template.Outputs ?? {}).map((key) => [
      key,
      resolveIntrinsics(template.Outputs[key].Value, values),
    ]),
  );
  aws.addStack({ account, region, name: stack, outputs });

  /** `buckets` is keyed by s3:// URL and `topics` by ARN, as the outputs give them. */
  return { outputs, functions, buckets, topics, memberRoleArn, resources, client };
}

/** The member role's stack, in an account that the hub audits. */
export const deployMemberRole = (aws: Aws, assembly: string, account: string) =>
  deployInLab(aws, assembly, {
    stack: `${HUB_STACK}MemberRole`,
    account,
    parameters: { HubAccountId: HOME_ACCOUNT },
  });
