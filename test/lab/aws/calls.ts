import type { IncomingMessage } from 'node:http';
import { jsonReply, type Reply } from '../host/http.ts';

const QUERY_SERVICES = ['sts', 'sns', 'iam', 'monitoring', 'cloudformation'];
const S3_VERBS = { GET: 'Get', HEAD: 'Head', PUT: 'Put', DELETE: 'Delete', POST: 'Post' };

export interface AwsCall {
  service: string;
  action: string;
  region: string;
  accessKeyId: string;
  /** The caller's role or user, if its access key is known. */
  principal?: string;
  account?: string;
  method: string;
  path: string;
  /** From the query string and a form body. */
  params: Record<string, string>;
  body: Buffer;
  /** Set once the call is answered. */
  status?: number;
}

export function describeCall(request: IncomingMessage, body: Buffer): AwsCall {
  const { method = 'GET', headers } = request;
  const [path, query] = request.url!.split('?');
  const scope = /Credential=([^/]+)\/\d+\/([^/]+)\/([^/]+)\//.exec(headers.authorization ?? '');
  const [, accessKeyId = '', region = '', service = ''] = scope ?? [];
  const form = headers['content-type']?.includes('x-www-form-urlencoded') ? body.toString() : '';
  const params = Object.fromEntries([...new URLSearchParams(query), ...new URLSearchParams(form)]);
  const named = params.Action ?? params['x-id'] ?? headers['x-amz-target']?.toString().split('.').at(-1);
  const action =
    headers['x-amz-invocation-type'] === 'DryRun'
      ? 'InvokeDryRun'
      : (named ?? restAction(service, method, path, params));
  return { service, action, region, accessKeyId, method, path, params, body };
}

function restAction(service: string, method: string, path: string, params: Record<string, string>) {
  if (service === 'eks' && method === 'GET') {
    if (path === '/clusters') return 'ListClusters';
    if (/^\/clusters\/[^/]+$/.test(path)) return 'DescribeCluster';
  }
  if (service === 'lambda' && path.endsWith('/invocations')) return 'Invoke';
  if (service === 's3') {
    if (/^\/[^/]+\/./.test(path)) return `${S3_VERBS[method]}Object`;
    if ('list-type' in params) return 'ListObjectsV2';
    if ('delete' in params) return 'DeleteObjects';
    return method === 'PUT' ? 'CreateBucket' : `${S3_VERBS[method]}Bucket`;
  }
  return `${method} ${path}`;
}

/** An error in the wire format of the call's service, so that the SDK throws it under its code. */
export function errorReply({ service }: AwsCall, status: number, code: string, message = code): Reply {
  const escaped = message.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const error = `<Error><Code>${code}</Code><Message>${escaped}</Message></Error>`;
  const headers = { 'content-type': 'text/xml' };
  if (service === 's3') return { status, headers, body: error };
  if (service === 'ec2') return { status, headers, body: `<Response><Errors>${error}</Errors></Response>` };
  if (QUERY_SERVICES.includes(service))
    return { status, headers, body: `<ErrorResponse>${error}</ErrorResponse>` };
  return jsonReply({ __type: code, message }, status, { 'x-amzn-errortype': code });
}
