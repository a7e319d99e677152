import { memberRoleArn } from '../../lambda/discover/roles.ts';
import { InputError } from '../../lambda/errors.ts';

export interface Newcomer {
  id: string;
  name: string;
  account: string;
  region: string;
  roleArn: string;
  usesAwsAuth: boolean;
}

/** EKS's own rule for names. It also keeps out all that a shell, HCL or a comment would act on. */
const CLUSTER_ARN = /^arn:aws[a-z-]*:eks:([a-z][a-z0-9-]+):(\d{12}):cluster\/([0-9A-Za-z][\w-]{0,99})$/;

export function newcomerOf(id: string, roleName: string, usesAwsAuth: boolean): Newcomer {
  const [, region, account, name] = CLUSTER_ARN.exec(id) ?? [];
  if (region === undefined || account === undefined || name === undefined) {
    throw new InputError(
      `expected a cluster's ARN, as in arn:aws:eks:eu-west-1:111111111111:cluster/prod, got ${JSON.stringify(id)}`,
    );
  }
  return { id, name, account, region, roleArn: memberRoleArn({ account, region }, roleName), usesAwsAuth };
}
