import { readdirSync, readFileSync } from 'node:fs';
import { relative, sep } from 'node:path';
import type { Config } from '../../lambda/config/config.ts';
import { AUDITOR_GROUP } from '../../lambda/products/rbac.ts';
import { TOOL_VERSION } from '../../lambda/version.ts';
import type { Files } from './generated-folder.ts';
import { quoted } from './terraform.ts';

/** The build puts infra/terraform and the zipped collector in dist/terraform, and this file in dist/cli. */
const SHIPPED = new URL('../terraform/', import.meta.url);

/** The same for every cluster of a fleet. */
export function terraformModule(
  { roleName, logRetentionDays }: Pick<Config, 'roleName' | 'logRetentionDays'>,
  rbac: string,
): Files {
  const settings = { release: TOOL_VERSION, roleName, group: AUDITOR_GROUP, logRetentionDays };
  return new Map([
    ...readdirSync(SHIPPED).map((name) => [name, readFileSync(new URL(name, SHIPPED))] as const),
    ['rbac.yaml', Buffer.from(rbac)],
    ['settings.json', Buffer.from(`${JSON.stringify(settings, null, 2)}\n`)],
  ]);
}

/** For a root module in the working folder, beside terraform-aws-modules/eks. */
export function moduleBlock(folder: string): string {
  const path = relative('.', folder).replaceAll(sep, '/');
  // Terraform takes any other source for a registry's address.
  const source = path.startsWith('../') ? path : `./${path}`;
  return `module "webhook_auditor" {
  source       = ${quoted(source)}
  cluster_name = module.eks.cluster_name
}
`;
}
