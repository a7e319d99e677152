import { stringify } from 'yaml';
import { AUDITOR_GROUP } from '../../lambda/products/rbac.ts';
import { awsAuthRow } from './aws-auth.ts';
import type { Newcomer } from './newcomer.ts';

/** YAML documents. eksctl takes one cluster to a file, so each says where it goes. */
export function asEksctl(newcomers: Newcomer[], rbac: string): string {
  const rbacPart = `# The rest is for each cluster: kubectl apply -f FILE\n${rbac}`;
  return [...newcomers.map(clusterConfig), rbacPart].join('---\n');
}

function clusterConfig(newcomer: Newcomer): string {
  const { id, name, region, roleArn, usesAwsAuth } = newcomer;
  const { rolearn, ...identity } = awsAuthRow(newcomer);
  const access = usesAwsAuth
    ? { iamIdentityMappings: [{ arn: rolearn, ...identity }] }
    : { accessConfig: { accessEntries: [{ principalARN: roleArn, kubernetesGroups: [AUDITOR_GROUP] }] } };
  const config = {
    apiVersion: 'eksctl.io/v1alpha5',
    kind: 'ClusterConfig',
    metadata: { name, region },
    ...access,
  };
  return [
    `# ${id}`,
    `# In a file of its own, with credentials for that account: eksctl create ${usesAwsAuth ? 'iamidentitymapping' : 'accessentry'} -f FILE`,
    // As YAML 1.1, so that a cluster named "no" or "1_000" is quoted.
    stringify(config, { version: '1.1', lineWidth: 0 }),
  ].join('\n');
}
