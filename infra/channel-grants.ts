import { Stack } from 'aws-cdk-lib';
import type * as iam from 'aws-cdk-lib/aws-iam';
import type { Config } from '../lambda/config/config.ts';
import { unique } from '../lambda/lists.ts';
import { allow, allowSecrets } from './grants.ts';

/** Earlier versions are listed so that an incident is resolved with the key that opened it. */
export function grantPagerDuty(role: iam.IRole, { routes, formerPagerDutySecrets = [] }: Config): void {
  const secrets = [
    ...routes.flatMap(({ pagerDutySecret }) => pagerDutySecret ?? []),
    ...formerPagerDutySecrets,
  ];
  allowSecrets(role, unique(secrets), ['secretsmanager:ListSecretVersionIds']);
}

export function grantSecurityHub(role: iam.IRole, { securityHub }: Config): void {
  if (!securityHub) return;
  const stack = Stack.of(role);
  const product = stack.formatArn({ service: 'securityhub', resource: `product/${stack.account}/default` });
  allow(role, ['securityhub:BatchImportFindings'], [product]);
}
