import { createHash, createHmac } from 'node:crypto';

const PREFIX = 'k8s-aws-v1.';
const MAX_TOKEN_BYTES = 4096;
const MAX_EXPIRES_SECONDS = 900;
const LIFETIME_MS = 15 * 60_000;
const CLOCK_SKEW_MS = 5 * 60_000;
const CLUSTER_HEADER = 'x-k8s-aws-id';
const QUERY_KEYS = [
  'action',
  'version',
  'x-amz-algorithm',
  'x-amz-credential',
  'x-amz-date',
  'x-amz-expires',
  'x-amz-security-token',
  'x-amz-signature',
  'x-amz-signedheaders',
];

export interface Principal {
  arn: string;
  account: string;
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

export interface TokenAudience {
  name: string;
  region: string;
  findPrincipal: (accessKeyId: string) => Principal | undefined;
}

/** Does the work of both EKS's authenticator and STS: returns who signed the token, or throws the reason. */
export function verifyEksToken(token: string, cluster: TokenAudience) {
  const url = decode(token);
  const query = readQuery(url);
  const signingRegion = regionOfStsHost(url.host, cluster.region);
  demand(signingRegion, `${url.host} is not an STS host of this partition`);

  const date = query['x-amz-date'] ?? '';
  const age = Date.now() - Date.parse(date.replace(/^(....)(..)(..T..)(..)(..Z)$/, '$1-$2-$3:$4:$5'));
  demand(age <= LIFETIME_MS && age >= -CLOCK_SKEW_MS, 'X-Amz-Date is expired, in the future or malformed');

  const [accessKeyId, ...scope] = (query['x-amz-credential'] ?? '').split('/');
  const expectedScope = `${date.slice(0, 8)}/${signingRegion}/sts/aws4_request`;
  demand(scope.join('/') === expectedScope, `the credential scope is not ${expectedScope}`);

  const principal = cluster.findPrincipal(accessKeyId);
  demand(principal, 'STS did not issue this access key');
  demand(query['x-amz-security-token'] === principal.sessionToken, 'the session token is wrong');

  const signature = sign(url, cluster.name, date, scope, principal.secretAccessKey);
  demand(query['x-amz-signature'] === signature, `the signature does not match for cluster ${cluster.name}`);
  return principal;
}

function demand(condition: unknown, refusal: string): asserts condition {
  if (!condition) throw new Error(refusal);
}

function decode(token: string) {
  demand(token.length <= MAX_TOKEN_BYTES, 'the token is too large');
  demand(token.startsWith(PREFIX), `the token does not start with ${PREFIX}`);
  const encoded = token.slice(PREFIX.length);
  demand(/^[\w-]+$/.test(encoded), 'the token is not unpadded base64url');
  const address = Buffer.from(encoded, 'base64url').toString();
  demand(/^https:\/\/[^/?]+\/\?/.test(address), 'the URL is not https with the path /');
  return new URL(address);
}

function readQuery(url: URL) {
  const query: Record<string, string> = {};
  for (const [name, value] of url.searchParams) {
    const key = name.toLowerCase();
    demand(QUERY_KEYS.includes(key) && !(key in query), `the query key ${name} is repeated or not allowed`);
    query[key] = value;
  }
  const expires = query['x-amz-expires'];
  demand(/^\d+$/.test(expires) && Number(expires) <= MAX_EXPIRES_SECONDS, 'X-Amz-Expires is not 0 to 900');
  demand(
    query.action === 'GetCallerIdentity' && query.version === '2011-06-15',
    'the call is not GetCallerIdentity',
  );
  demand(query['x-amz-algorithm'] === 'AWS4-HMAC-SHA256', 'the algorithm is not SigV4');
  demand(
    query['x-amz-signedheaders'] === `host;${CLUSTER_HEADER}`,
    `sign exactly host and ${CLUSTER_HEADER}`,
  );
  return query;
}

export function partitionOf(region: string) {
  if (region.startsWith('cn-')) return 'aws-cn';
  return region.startsWith('us-gov-') ? 'aws-us-gov' : 'aws';
}

function regionOfStsHost(host: string, clusterRegion: string) {
  const partition = partitionOf(clusterRegion);
  if (host === 'sts.amazonaws.com') return partition === 'aws' ? 'us-east-1' : undefined;
  const [, region, suffix] = /^sts(?:-fips)?\.([a-z]+(?:-[a-z]+)+-\d+)\.(.+)$/.exec(host) ?? [];
  const suffixes =
    partition === 'aws-cn'
      ? ['amazonaws.com.cn', 'api.amazonwebservices.com.cn']
      : ['amazonaws.com', 'api.aws'];
  return suffixes.includes(suffix) && partitionOf(region) === partition ? region : undefined;
}

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');
const hmac = (key: string | Buffer, text: string) => createHmac('sha256', key).update(text).digest();
const percentEncode = (text: string) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);

// Shares no code with the product's signer, so that a mistake there cannot cancel out here.
function sign(url: URL, clusterName: string, date: string, scope: string[], secretAccessKey: string) {
  const query = [...url.searchParams]
    .filter(([name]) => name.toLowerCase() !== 'x-amz-signature')
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map((pair) => pair.map(percentEncode).join('='))
    .join('&');
  const headers = `host:${url.host}\n${CLUSTER_HEADER}:${clusterName}\n`;
  const request = ['GET', '/', query, headers, `host;${CLUSTER_HEADER}`, sha256('')].join('\n');
  const key = scope.reduce<Buffer>(hmac, Buffer.from(`AWS4${secretAccessKey}`));
  return hmac(key, ['AWS4-HMAC-SHA256', date, scope.join('/'), sha256(request)].join('\n')).toString('hex');
}
