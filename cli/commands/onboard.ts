import { configSchema, type Config } from '../../lambda/config/config.ts';
import { homeRegionOf } from '../../lambda/config/home-region.ts';
import { readConfig } from '../../lambda/config/read-config.ts';
import { fleetAccess } from '../../lambda/discover/access.ts';
import { discoverClusters } from '../../lambda/discover/discover.ts';
import { InputError } from '../../lambda/errors.ts';
import { scopeFinding } from '../../lambda/evaluate/rules/reach/scope-unreachable.ts';
import { unique } from '../../lambda/lists.ts';
import { standardRbac, toManifest } from '../../lambda/products/rbac.ts';
import { oneLine } from '../../lambda/text.ts';
import { TOOL_NAME } from '../../lambda/version.ts';
import { asAwsCli } from '../onboard/aws-cli.ts';
import { asEksctl } from '../onboard/eksctl.ts';
import { newcomersOfStack } from '../onboard/from-stack.ts';
import { writeGeneratedFolder } from '../onboard/generated-folder.ts';
import { newcomerOf, type Newcomer } from '../onboard/newcomer.ts';
import { moduleBlock, terraformModule } from '../onboard/terraform-module.ts';
import { asTerraform } from '../onboard/terraform.ts';
import { catalogueOf } from '../usage/catalogue.ts';
import { EXIT } from '../usage/exit-codes.ts';
import type { ProductOptions } from '../usage/options.ts';

const RENDERERS = { 'aws-cli': asAwsCli, terraform: asTerraform, eksctl: asEksctl };

export interface OnboardOptions extends ProductOptions {
  cluster?: string[];
  config?: string;
  stack?: string;
  awsAuth?: boolean;
  format: keyof typeof RENDERERS | 'terraform-module';
  output?: string;
}

export async function onboard(options: OnboardOptions): Promise<void> {
  const { cluster, config: file, stack, awsAuth = false, format, output, products } = options;
  if (format === 'terraform-module') {
    writeModule(options);
    return;
  }
  if (output !== undefined)
    throw new InputError('--output is for --format terraform-module; the other formats are printed');
  if (cluster === undefined && file === undefined && stack === undefined)
    throw new InputError('name the clusters with --cluster, or give --config or --stack to discover them');
  const config = file === undefined ? configSchema.parse({}) : readConfig(file);
  const rbac = toManifest(standardRbac(catalogueOf({ products }, config)));
  if (stack !== undefined) {
    const waiting = await newcomersOfStack(stack, awsAuth, warnIncomplete);
    if (waiting.length > 0) process.stdout.write(RENDERERS[format](waiting, rbac));
    return;
  }
  const newcomers = cluster
    ? unique(cluster).map((id) => newcomerOf(id, config.roleName, awsAuth))
    : await discoverNewcomers(config, awsAuth);
  if (newcomers.length > 0) process.stdout.write(RENDERERS[format](newcomers, rbac));
  else warnIncomplete('No cluster was found. Name them with --cluster.');
}

function writeModule({ cluster, config: file, stack, awsAuth, products, output }: OnboardOptions): void {
  if (!output) throw new InputError('--format terraform-module needs --output, the folder to write it to');
  if (cluster)
    throw new InputError('the module serves every cluster: drop --cluster, and set its cluster_name');
  if (stack !== undefined) throw new InputError('the module serves every cluster: drop --stack');
  if (awsAuth)
    throw new InputError(
      'the module serves every cluster: drop --aws-auth, and set its create_access_entry to false',
    );
  const config = file === undefined ? configSchema.parse({}) : readConfig(file);
  const rbac = toManifest(standardRbac(catalogueOf({ products }, config)));
  writeGeneratedFolder(output, terraformModule(config, rbac));
  process.stderr.write(`Wrote the module to ${oneLine(output)}, for the member role ${config.roleName}.\n`);
  process.stdout.write(moduleBlock(output));
}

async function discoverNewcomers(config: Config, awsAuth: boolean): Promise<Newcomer[]> {
  const { members, failures } = await discoverClusters(fleetAccess(config, await homeRegionOf(config)));
  for (const { resource, cause, fix } of failures.map(scopeFinding))
    warnIncomplete(`${resource.kind} ${resource.name} is left out. ${cause} ${fix.advice ?? ''}`);
  return members.map(({ cluster: { id, authenticationMode }, unreachable }) => {
    if (unreachable && authenticationMode === undefined && !awsAuth)
      warnIncomplete(`${id} could not be described, so it is assumed to take access entries.`);
    return newcomerOf(id, config.roleName, awsAuth || authenticationMode === 'CONFIG_MAP');
  });
}

function warnIncomplete(message: string): void {
  process.stderr.write(`${TOOL_NAME}: ${oneLine(message)}\n`);
  process.exitCode = EXIT.incomplete;
}
