import { invokedArn } from '../lab/aws/lambda.ts';
import type { AwsCall } from '../lab/index.ts';
import type { Deployment } from './deploy-in-lab.ts';

/** The access key with which moto's Step Functions sign. */
const STATE_MACHINE_KEY = 'ak';

export interface IamRequest {
  principal: string;
  action: string;
  resource: string;
  context?: Record<string, string | undefined>;
}

type Need = Omit<IamRequest, 'principal'>;

/** What IAM would be asked for each recorded call. A call that it cannot translate is an error. */
export function requestsOf(calls: AwsCall[], hub: Deployment): IamRequest[] {
  const [{ RoleArn }] = hub.resources('AWS::StepFunctions::StateMachine');
  return calls.flatMap((call) => {
    const principal = call.accessKeyId === STATE_MACHINE_KEY ? RoleArn : call.principal;
    return needsOf(call, hub).map((need) => ({ ...need, principal }));
  });
}

function needsOf(call: AwsCall, hub: Deployment): Need[] {
  const { service, region, account, path, params } = call;
  const action = `${service}:${call.action}`;
  const arn = (resource: string) => `arn:aws:${service}:${region}:${account}:${resource}`;
  const json = () => JSON.parse(call.body.toString());
  const object = { action, resource: `arn:aws:s3:::${decodeURIComponent(path.slice(1))}` };
  const listBucket = { action: 's3:ListBucket', resource: `arn:aws:s3:::${path.split('/')[1]}` };

  switch (action) {
    case 'sts:GetCallerIdentity':
      return [];
    case 'sts:AssumeRole':
      return [{ action, resource: params.RoleArn, context: { 'sts:ExternalId': params.ExternalId } }];
    case 's3:GetObject':
      // S3 admits that a key is missing only to a caller that may list.
      return call.status === 404 ? [object, listBucket] : [object];
    case 's3:PutObject':
      return [object];
    case 's3:ListObjectsV2':
      return [listBucket];
    case 'cloudformation:DescribeStacks':
      return [{ action, resource: arn(`stack/${params.StackName}/id`) }];
    case 'eks:DescribeCluster':
      return [{ action, resource: arn(`cluster/${path.split('/')[2]}`) }];
    case 'lambda:Invoke':
    case 'lambda:InvokeDryRun':
      return [{ action: 'lambda:InvokeFunction', resource: invokedArn(call) }];
    case 'states:StartExecution':
      return [{ action, resource: json().stateMachineArn }];
    case 'states:DescribeExecution':
      return [{ action, resource: json().executionArn }];
    case 'kms:Sign':
      return [{ action, resource: json().KeyId }];
    case 'sqs:SendMessage':
      return [{ action, resource: arn(json().QueueUrl.split('/').at(-1)) }];
    case 'secretsmanager:GetSecretValue':
      return [{ action, resource: arn(`secret:${json().SecretId}-Ab12Cd`) }];
    case 'sns:ListSubscriptionsByTopic':
      return [{ action, resource: params.TopicArn }];
    case 'sns:Publish': {
      const { KmsMasterKeyId } = hub.resources('AWS::SNS::Topic').find(({ ref }) => ref === params.TopicArn);
      const useKey = ['kms:Decrypt', 'kms:GenerateDataKey'].map((use) => ({
        action: use,
        resource: KmsMasterKeyId,
      }));
      return [{ action, resource: params.TopicArn }, ...useKey];
    }
    case 'account:POST /listRegions':
    case 'account:ListRegions':
      return [{ action: 'account:ListRegions', resource: `arn:aws:account::${account}:account` }];
    case 'ec2:DescribeNetworkInterfaces':
    case 'ec2:DescribeSecurityGroups':
    case 'ec2:DescribeVpcs':
    case 'eks:ListClusters':
    case 'organizations:ListAccounts':
      return [{ action, resource: '*' }];
    default:
      throw new Error(`no IAM action is known for ${action}`);
  }
}
