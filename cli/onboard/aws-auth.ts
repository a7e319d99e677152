import { stringify } from 'yaml';
import { withoutPath } from '../../lambda/evaluate/analysis/onboarding.ts';
import { AUDITOR_GROUP } from '../../lambda/products/rbac.ts';
import { TOOL_NAME } from '../../lambda/version.ts';
import type { Newcomer } from './newcomer.ts';

export function awsAuthRow({ roleArn }: Newcomer): { rolearn: string; username: string; groups: string[] } {
  return { rolearn: withoutPath(roleArn), username: TOOL_NAME, groups: [AUDITOR_GROUP] };
}

/** A comment in shell, HCL and YAML alike. Nothing edits aws-auth, since a bad edit locks the nodes out. */
export function awsAuthComment(newcomer: Newcomer): string {
  return [
    `# ${newcomer.id} uses aws-auth.`,
    '# Add this row to mapRoles in the ConfigMap kube-system/aws-auth:',
    ...stringify([awsAuthRow(newcomer)], { lineWidth: 0 })
      .trimEnd()
      .split('\n')
      .map((line) => `#   ${line}`),
  ].join('\n');
}
