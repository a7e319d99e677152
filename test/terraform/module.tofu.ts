import { EC2 } from '@aws-sdk/client-ec2';
import { Lambda } from '@aws-sdk/client-lambda';
import { unzipSync } from 'fflate';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseAllDocuments } from 'yaml';
import { clusterCollectorName, COLLECTOR_FUNCTION_PREFIX } from '../../lambda/model/collector-protocol.ts';
import { codeBlocks } from '../docs/code-blocks.ts';
import { deployInLab, deployMemberRole } from '../infra/deploy-in-lab.ts';
import { invokeBundle } from '../infra/invoke-bundle.ts';
import { createSchedule, minutesAgo } from '../infra/run-schedule.ts';
import { synthesiseApp } from '../infra/synthesise-app.ts';
import { programPath } from '../lab/host/programs.ts';
import * as lab from '../lab/index.ts';
import { answerEksWrites } from './eks-writes.ts';

// Each test goes on from where the one before it ended.

const MEMBER = '111111111111';
const CLUSTER = { region: 'eu-west-1', name: 'payments-production-ireland' };
const CONFIG = { accounts: [MEMBER], regions: [CLUSTER.region], roleName: 'platform/Auditor' };
const MODULE = 'modules/eks-webhook-auditor';
const root = mkdtempSync(join(process.env.LAB_SCRATCH!, 'terraform-'));
const fromHere = (path: string) => fileURLToPath(new URL(path, import.meta.url));

let aws: lab.Aws;
let cluster: lab.Cluster;
let assembly: Promise<string>;
let ec2: EC2;
let lambda: Lambda;
let env: NodeJS.ProcessEnv;
let accessEntries: Record<string, string[]>;
let network: { vpcId: string; clusterSecurityGroupId: string; subnetIds: string[] };
let printedBlock: string;

async function tofu(...args: string[]) {
  const { code, stdout, stderr } = await lab.run(programPath('tofu'), args, { cwd: root, env });
  if (code !== 0) throw new Error(`tofu ${args.join(' ')}\n${stdout}${stderr}`);
  return stdout;
}

const rootModule = (tags = {}) => `
module "eks" {
  source     = "./eks"
  subnet_ids = ${JSON.stringify(network.subnetIds)}
  tags       = ${JSON.stringify(tags)}
}
provider "kubernetes" {
  host                   = module.eks.cluster_endpoint
  cluster_ca_certificate = base64decode(module.eks.cluster_certificate_authority_data)
  token                  = "${cluster.tokens.admin}"
}
${printedBlock}`;

async function rulesOf(group: string) {
  const { SecurityGroups } = await ec2.describeSecurityGroups({ GroupIds: [group] });
  const { IpPermissions, IpPermissionsEgress } = SecurityGroups![0];
  const brief = ({ IpProtocol, FromPort, ToPort, UserIdGroupPairs, IpRanges }) =>
    `${IpProtocol} ${FromPort}-${ToPort} ${[...UserIdGroupPairs, ...IpRanges].map((peer) => peer.GroupId ?? peer.CidrIp).join()}`;
  return { ingress: IpPermissions!.map(brief), egress: IpPermissionsEgress!.map(brief) };
}

async function appliedRbac() {
  const lists = ['clusterroles', 'clusterrolebindings'].map((plural) =>
    cluster.get(`/apis/rbac.authorization.k8s.io/v1/${plural}`),
  );
  return (await Promise.all(lists))
    .flatMap(({ items }) => items)
    .filter(({ metadata }) => metadata.name.startsWith('eks-webhook-auditor'));
}

const grantsOf = ({ metadata: { name, labels }, rules, aggregationRule, roleRef, subjects }) => ({
  name,
  labels,
  rules: rules ?? [],
  aggregationRule,
  roleRef,
  subjects,
});

/** moto cannot run a function, so the lab runs the zip that Terraform uploaded. */
function runAppliedFunction() {
  const upload = aws.calls.find(({ method, path }) => method === 'POST' && /\/functions\/?$/.test(path))!;
  const { FunctionName, Code, Handler, Timeout, Environment } = JSON.parse(upload.body.toString());
  const bundle = mkdtempSync(join(root, 'function-'));
  for (const [name, bytes] of Object.entries(unzipSync(Buffer.from(Code.ZipFile, 'base64'))))
    writeFileSync(join(bundle, name), bytes);
  const outcomes: string[] = [];
  aws.addFunction(`arn:aws:lambda:${CLUSTER.region}:${MEMBER}:function:${FunctionName}`, async (event) => {
    const fromInside = { ...event, endpoint: { ...event.endpoint, url: cluster.url } };
    // It is given no AWS endpoint, as in a subnet with no NAT gateway.
    const call = { bundle, handler: Handler, timeoutSeconds: Timeout, env: { ...Environment?.Variables } };
    const { result, error } = await invokeBundle({ ...call, event: fromInside });
    outcomes.push(error?.message ?? 'answered');
    return result;
  });
  return outcomes;
}

beforeAll(async () => {
  assembly = synthesiseApp(CONFIG);
  [aws, cluster] = await lab.startAwsAndCluster();
  const credentials = await aws.credentialsFor(`arn:aws:iam::${MEMBER}:role/terraform`);
  const direct = { endpoint: aws.motoUrl, region: CLUSTER.region, credentials };
  [ec2, lambda] = [new EC2(direct), new Lambda(direct)];
  env = {
    ...aws.env,
    HOME: root,
    AWS_REGION: CLUSTER.region,
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    AWS_SESSION_TOKEN: credentials.sessionToken,
    TF_CLI_ARGS: '-no-color',
    TF_INPUT: '0',
  };

  const VpcId = (await ec2.createVpc({ CidrBlock: '10.0.0.0/16' })).Vpc!.VpcId!;
  const { Subnet } = await ec2.createSubnet({ VpcId, CidrBlock: '10.0.0.0/24' });
  const { GroupId } = await ec2.createSecurityGroup({ VpcId, GroupName: 'eks', Description: 'eks' });
  network = { vpcId: VpcId, clusterSecurityGroupId: GroupId!, subnetIds: [Subnet!.SubnetId!] };
  accessEntries = answerEksWrites(aws, cluster, network);

  writeFileSync(join(root, 'auditor.yaml'), JSON.stringify(CONFIG));
  const onboard = ['onboard', '--config', 'auditor.yaml', '--format', 'terraform-module', '--output', MODULE];
  printedBlock = (
    await lab.run(process.execPath, [fromHere('../../dist/cli/main.js'), ...onboard], { cwd: root })
  ).stdout;
  cpSync(fromHere('eks'), join(root, 'eks'), { recursive: true });
  writeFileSync(join(root, 'main.tf'), rootModule());

  // conda-forge files the providers under Terraform's registry, and OpenTofu looks under its own.
  mkdirSync(join(root, 'plugins'));
  cpSync(
    join(programPath('tofu'), '../../plugins/registry.terraform.io'),
    join(root, 'plugins/registry.opentofu.org'),
    {
      recursive: true,
      filter: (source, target) => !/linux_\w+$/.test(source) || void symlinkSync(source, target),
    },
  );
  await tofu('init', '-plugin-dir=plugins');
});

afterAll(() => Promise.all([aws?.stop(), cluster?.stop()]));

test('the module is formatted, and its block is the one on the deploy page', async () => {
  await tofu('fmt', '-check', MODULE);
  expect(codeBlocks('deploy.md', 'hcl')[0]).toContain(printedBlock);
});

test('one apply makes the cluster, its access entry, the RBAC and a collector', async () => {
  await tofu('apply', '-auto-approve');

  expect(accessEntries).toEqual({
    [`arn:aws:iam::${MEMBER}:role/platform/Auditor`]: ['eks-webhook-auditor'],
  });
  const manifest = parseAllDocuments(readFileSync(join(root, MODULE, 'rbac.yaml'), 'utf8'));
  expect((await appliedRbac()).map(grantsOf)).toEqual(manifest.map((each) => grantsOf(each.toJS())));

  const FunctionName = COLLECTOR_FUNCTION_PREFIX + clusterCollectorName(CLUSTER);
  const { VpcConfig } = (await lambda.getFunction({ FunctionName })).Configuration!;
  const [own] = VpcConfig!.SecurityGroupIds!;
  expect(VpcConfig!.SubnetIds).toEqual(network.subnetIds);
  expect(await rulesOf(own)).toEqual({
    ingress: [],
    egress: [`tcp 443-443 ${network.clusterSecurityGroupId}`],
  });
  expect((await rulesOf(network.clusterSecurityGroupId)).ingress).toEqual([`tcp 443-443 ${own}`]);
});

test('a scheduled run finds the collector, and alerts on a fault that it reads', async () => {
  const operator = await lab.installOperator(cluster, { name: 'billing' });
  const { group } = operator;
  const widgets = lab.crd({ group });
  await cluster.apply(
    widgets,
    lab.validatingConfiguration('billing', { group, clientConfig: operator.clientConfig() }),
  );
  await operator.setPods(['crash-loop']);
  const hub = await deployInLab(aws, await assembly);
  await deployMemberRole(aws, await assembly, MEMBER);
  await lab.eventually(async () => {
    const { body } = await cluster.tryCreate(lab.customResource(widgets));
    expect(body.message).toMatch('no endpoints available');
  });
  const outcomes = runAppliedFunction();
  // The endpoint is private: it refuses the hub, and leads to the API server only inside the function.
  const endpoint = lab.refusingEndpoint();
  const reopen = aws.intercept({ action: 'DescribeCluster' }, async (_, proceed) =>
    lab.jsonReply({ cluster: { ...JSON.parse((await proceed()).body.toString()).cluster, endpoint } }),
  );

  const { alerts, clusters } = await (await createSchedule(aws, hub))(minutesAgo(1)).finally(reopen);
  expect([...new Set(outcomes)]).toStrictEqual(['answered']);
  expect(clusters[CLUSTER.name].status).toBe('audited');
  expect(alerts).toHaveLength(1);
  expect(alerts[0].body).toContain(CLUSTER.name);
  expect(alerts[0].body).toContain('CrashLoopBackOff');
});

test('a change to the cluster replaces nothing in the module, and each part can be switched off', async () => {
  const bare = `
module "bare" {
  source              = "./${MODULE}"
  cluster_name        = module.eks.cluster_name
  create_access_entry = false
  create_rbac         = false
  create_collector    = false
}`;
  writeFileSync(join(root, 'main.tf'), rootModule({ team: 'payments' }) + bare);
  await tofu('get');
  const planned = (await tofu('plan', '-json'))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === 'planned_change')
    .map(({ change }) => `${change.action} ${change.resource.addr}`);
  expect(planned.sort()).toEqual([
    'create module.bare.terraform_data.cluster_name',
    'read module.bare.data.aws_eks_cluster.this',
    'update module.eks.aws_eks_cluster.this',
    // moto forgets the description of a rule that names a group, so these two are always to be updated.
    'update module.webhook_auditor.aws_vpc_security_group_egress_rule.to_cluster[0]',
    'update module.webhook_auditor.aws_vpc_security_group_ingress_rule.from_collector[0]',
  ]);
});

test('destroying it leaves the cluster as it was', async () => {
  writeFileSync(join(root, 'main.tf'), rootModule());
  await tofu('destroy', '-auto-approve', '-refresh=false', '-target=module.webhook_auditor');
  expect(accessEntries).toEqual({});
  expect(await appliedRbac()).toEqual([]);
  expect((await lambda.listFunctions({})).Functions).toEqual([]);
  expect((await rulesOf(network.clusterSecurityGroupId)).ingress).toEqual([]);
  expect(await tofu('state', 'list')).toBe('module.eks.aws_eks_cluster.this\n');
});
