import { unique } from '../../lambda/lists.ts';
import { AUDITOR_GROUP } from '../../lambda/products/rbac.ts';
import { awsAuthComment } from './aws-auth.ts';
import type { Target } from './target.ts';

const RBAC_OUTPUT = 'eks_webhook_auditor_rbac';

/** One .tf file. The RBAC is an output, since applying it would need a Kubernetes provider for each cluster. */
export function asTerraform(targets: Target[], rbac: string): string {
  const withEntries = targets.filter(({ usesAwsAuth }) => !usesAwsAuth);
  return [
    ...unique(withEntries, aliasOf).map(provider),
    ...targets.map((target) => (target.usesAwsAuth ? awsAuthComment(target) : accessEntry(target))),
    `# For each cluster: terraform output -raw ${RBAC_OUTPUT} | kubectl apply -f -
output "${RBAC_OUTPUT}" {
  value = <<RBAC
${literal(rbac)}RBAC
}
`,
  ].join('\n\n');
}

function provider(target: Target): string {
  return `# Add a profile or assume_role if the default credentials are for another account.
provider "aws" {
  alias               = ${quoted(aliasOf(target))}
  region              = ${quoted(target.region)}
  allowed_account_ids = [${quoted(target.account)}]
}`;
}

function accessEntry(target: Target): string {
  return `resource "aws_eks_access_entry" ${quoted(`${aliasOf(target)}_${target.name}`)} {
  provider          = aws.${aliasOf(target)}
  cluster_name      = ${quoted(target.name)}
  principal_arn     = ${quoted(target.roleArn)}
  kubernetes_groups = [${quoted(AUDITOR_GROUP)}]
}`;
}

function aliasOf({ account, region }: Target): string {
  return `auditor_${account}_${region}`;
}

function quoted(text: string): string {
  return literal(JSON.stringify(text));
}

/** HCL evaluates `${` and `%{` unless their first character is doubled. */
function literal(text: string): string {
  return text.replace(/([$%])\{/g, '$1$1{');
}
