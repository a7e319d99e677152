import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import type { Cluster, User } from '@kubernetes/client-node';
import { InputError } from '../../lambda/errors.ts';
import { decodeText, fileError } from '../../lambda/input/text-file.ts';
import { proxyFromEnvironment } from './proxy.ts';

// The library would meet these mistakes only on connecting, where they pass for faults of the cluster.

export function checkedCluster(where: string, cluster: Cluster | null): Cluster {
  const server = urlOf(cluster?.server, /^https?:$/);
  if (!cluster || !server) throw new InputError(`${where}.server: expected an https:// address`);
  if (cluster.proxyUrl && !urlOf(cluster.proxyUrl, /^(https?|socks5h?):$/))
    throw new InputError(`${where}.proxy-url: expected an http, https or socks5 address`);
  const ca = contentOf(`${where}.certificate-authority`, cluster.caFile, cluster.caData);
  if (ca.bytes?.includes('BEGIN CERTIFICATE') === false) throw ca.expected('a PEM certificate');
  return {
    ...cluster,
    server: server.href.replace(/\/$/, ''),
    caFile: undefined,
    caData: ca.bytes?.toString('base64'),
    // The library takes a plain http:// server, such as `kubectl proxy`, only with this set.
    skipTLSVerify: cluster.skipTLSVerify || server.protocol === 'http:',
    proxyUrl: cluster.proxyUrl ?? proxyFromEnvironment(server),
  };
}

/** Reads `tokenFile` too, which the library does not know. */
export function checkedUser(where: string, given: User | null, tokenFile: string | undefined): User {
  const user = { name: 'anonymous', ...given, exec: undefined, certFile: undefined, keyFile: undefined };
  const saved = contentOf(`${where}.tokenFile`, tokenFile).bytes;
  const token = (saved ? decodeText(saved) : user.token)?.trim();
  if (token !== undefined && !/^[ -~]+$/.test(token))
    throw new InputError(`${where}.${saved ? 'tokenFile' : 'token'}: expected one line of ASCII text`);

  const cert = contentOf(`${where}.client-certificate`, given?.certFile, user.certData);
  if (!cert.bytes) return { ...user, token, keyData: undefined };
  if (!suitsTls(cert.bytes)) throw cert.expected('a PEM certificate');
  const key = contentOf(`${where}.client-key`, given?.keyFile, user.keyData);
  if (!key.bytes || !suitsTls(cert.bytes, key.bytes))
    throw key.expected('the unencrypted PEM key of the client certificate');
  return { ...user, token, certData: cert.bytes.toString('base64'), keyData: key.bytes.toString('base64') };
}

/** Data wins over a file, where the library would take the file. */
function contentOf(
  key: string,
  file?: string,
  data?: string,
): { bytes?: Buffer; expected: (what: string) => Error } {
  const expected = (what: string): Error => new InputError(`${key}${data ? '-data' : ''}: expected ${what}`);
  try {
    return { expected, bytes: data ? Buffer.from(data, 'base64') : file ? readFileSync(file) : undefined };
  } catch (error) {
    throw fileError(`${key}: ${file}`, error);
  }
}

function suitsTls(cert: Buffer, key?: Buffer): boolean {
  try {
    return Boolean(createSecureContext({ cert, key }));
  } catch {
    return false;
  }
}

function urlOf(text: string | undefined, protocol: RegExp): URL | undefined {
  const url = text !== undefined && URL.canParse(text) ? new URL(text) : undefined;
  return url && protocol.test(url.protocol) ? url : undefined;
}
