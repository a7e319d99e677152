import { caBundle, createCa } from '../certificates.ts';
import { jsonReply } from '../host/http.ts';
import { refusingEndpoint } from '../host/network.ts';
import type { Cluster } from '../kubernetes/cluster.ts';
import { partitionOf, type TokenAudience } from '../kubernetes/eks-token.ts';
import { errorReply, type AwsCall } from './calls.ts';

const PAGE_SIZE = 2;

interface EksClusterOptions {
  account: string;
  region?: string;
  name: string;
  /** The API server behind the name. Left out, the cluster is unreachable at `endpoint`. */
  cluster?: Cluster;
  endpoint?: string;
  /** Kubernetes groups by IAM role ARN. */
  accessEntries?: Record<string, string[]>;
  status?: string;
  tags?: Record<string, string>;
  endpointAccess?: {
    endpointPublicAccess?: boolean;
    endpointPrivateAccess?: boolean;
    publicAccessCidrs?: string[];
  };
  authenticationMode?: 'API' | 'API_AND_CONFIG_MAP' | 'CONFIG_MAP';
  /** Makes it a local cluster on Outposts, which takes only tokens for this id. */
  localClusterId?: string;
  /** Any other fields of the DescribeCluster answer. */
  describe?: object;
}

export async function createEks(findPrincipal: TokenAudience['findPrincipal']) {
  const unreachableCaData = caBundle(await createCa({ commonName: 'kubernetes' }));
  const clusters = new Map<string, ReturnType<typeof describeCluster>>();

  /** The returned `description` and `accessEntries` are live: a test may change them between runs. */
  function addCluster({ region = 'us-east-1', accessEntries = {}, ...options }: EksClusterOptions) {
    const description = describeCluster({ region, ...options }, options.cluster?.caData ?? unreachableCaData);
    const identity = { name: options.localClusterId ?? options.name, region, accessEntries, findPrincipal };
    clusters.set(description.arn, description);
    options.cluster?.eks.identities.add(identity);
    function remove() {
      clusters.delete(description.arn);
      options.cluster?.eks.identities.delete(identity);
    }
    return { arn: description.arn, description, accessEntries, remove };
  }

  function answer(call: AwsCall) {
    const prefix = arnPrefix(call.account!, call.region);
    if (call.action === 'ListClusters') {
      const names = [...clusters.keys()]
        .filter((arn) => arn.startsWith(prefix))
        .map((arn) => arn.slice(prefix.length));
      return jsonReply(listPage(names, call.params.nextToken));
    }
    if (call.action !== 'DescribeCluster') {
      return errorReply(call, 400, 'InvalidRequestException', `The lab does not answer ${call.action}`);
    }
    const name = decodeURIComponent(call.path.slice('/clusters/'.length));
    const cluster = clusters.get(prefix + name);
    if (cluster) return jsonReply({ cluster });
    return errorReply(call, 404, 'ResourceNotFoundException', `No cluster found for name: ${name}.`);
  }

  return { addCluster, answer };
}

const arnPrefix = (account: string, region: string) =>
  `arn:${partitionOf(region)}:eks:${region}:${account}:cluster/`;

/** The first page is always empty, so a client that stops at an empty page finds nothing. */
function listPage(names: string[], token?: string) {
  if (token === undefined) return { clusters: [], nextToken: '0' };
  const end = Number(token) + PAGE_SIZE;
  return { clusters: names.slice(Number(token), end), nextToken: end < names.length ? String(end) : null };
}

function describeCluster(options: EksClusterOptions & { region: string }, caData: string) {
  const {
    account,
    region,
    name,
    cluster,
    status = 'ACTIVE',
    tags = {},
    authenticationMode = 'API',
  } = options;
  const endpoint = options.endpoint ?? cluster?.url ?? refusingEndpoint();
  const neverActive = status === 'CREATING' || status === 'FAILED';
  return {
    name,
    arn: arnPrefix(account, region) + name,
    version: cluster?.version ?? '1.34',
    platformVersion: 'eks.1',
    status,
    tags,
    ...(neverActive ? {} : { endpoint, certificateAuthority: { data: caData } }),
    accessConfig: { authenticationMode },
    resourcesVpcConfig: {
      vpcId: 'vpc-0123456789abcdef0',
      clusterSecurityGroupId: 'sg-0123456789abcdef0',
      endpointPublicAccess: true,
      endpointPrivateAccess: true,
      publicAccessCidrs: ['0.0.0.0/0'],
      ...options.endpointAccess,
    },
    ...(options.localClusterId && { id: options.localClusterId, outpostConfig: { outpostArns: [] } }),
    ...options.describe,
  };
}
