import { unique } from '../../lambda/lists.ts';
import { AUDITOR_GROUP } from '../../lambda/products/rbac.ts';
import { awsAuthComment } from './aws-auth.ts';
import type { Newcomer } from './newcomer.ts';

const RBAC_OUTPUT = 'eks_webhook_auditor_rbac';

/** One .tf file. The RBAC is an output, since applying it would need a Kubernetes provider for each cluster. */
export function asTerraform(newcomers: Newcomer[], rbac: string): string {
  const withEntries = newcomers.filter(({ usesAwsAuth }) => !usesAwsAuth);
  return [
    ...unique(withEntries, aliasOf).map(provider),
    ...newcomers.map((newcomer) => (newcomer.usesAwsAuth ? awsAuthComment(newcomer) : accessEntry(newcomer))),
    `# For each cluster: terraform output -raw ${RBAC_OUTPUT} | kubectl apply -f -
output "${RBAC_OUTPUT}" {
  value = <<RBAC
${literal(rbac)}RBAC
}
`,
  ].join('\n\n');
}

function provider(newcomer: Newcomer): string {
  return `# Add a profile or assume_role if the default credentials are for another account.
provider "aws" {
  alias               = ${quoted(aliasOf(newcomer))}
  region              = ${quoted(newcomer.region)}
  allowed_account_ids = [${quoted(newcomer.account)}]
}`;
}

function accessEntry(newcomer: Newcomer): string {
  return `resource "aws_eks_access_entry" ${quoted(`${aliasOf(newcomer)}_${newcomer.name}`)} {
  provider          = aws.${aliasOf(newcomer)}
  cluster_name      = ${quoted(newcomer.name)}
  principal_arn     = ${quoted(newcomer.roleArn)}
  kubernetes_groups = [${quoted(AUDITOR_GROUP)}]
}`;
}

function aliasOf({ account, region }: Newcomer): string {
  return `auditor_${account}_${region}`;
}

export function quoted(text: string): string {
  return literal(JSON.stringify(text));
}

/** HCL evaluates `${` and `%{` unless their first character is doubled. */
function literal(text: string): string {
  return text.replace(/([$%])\{/g, '$1$1{');
}
