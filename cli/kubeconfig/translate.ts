import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { createSecureContext } from 'node:tls';
import type { Cluster, User } from '@kubernetes/client-node';
import { InputError } from '../../lambda/errors.ts';
import { decodeText, fileError } from '../../lambda/input/text-file.ts';
import type { Located } from './load.ts';
import { proxyFromEnvironment } from './proxy.ts';
import type { ClusterEntry, UserEntry } from './schema.ts';

export function toCluster(cluster: Located<ClusterEntry>): Cluster {
  const { file, name, entry } = cluster;
  const where = `${file}: clusters[${name}]`;
  const server = urlOf(entry.server, /^https?:$/, `${where}.server: expected an https:// address`);
  const proxy = entry['proxy-url'];
  if (proxy !== undefined)
    urlOf(proxy, /^(https?|socks5h?):$/, `${where}.proxy-url: expected an http, https or socks5 address`);
  const caData = entry['certificate-authority-data'] ?? fileAsBase64(where, cluster, 'certificate-authority');
  if (caData !== undefined && !Buffer.from(caData, 'base64').includes('BEGIN CERTIFICATE')) {
    throw new InputError(
      `${where}.certificate-authority${entry['certificate-authority-data'] ? '-data' : ''}: expected a PEM certificate`,
    );
  }
  return {
    name,
    server: server.href.replace(/\/$/, ''),
    caData,
    // The library takes a plain http:// server, such as `kubectl proxy`, only with this set.
    skipTLSVerify: entry['insecure-skip-tls-verify'] === true || server.protocol === 'http:',
    tlsServerName: entry['tls-server-name'],
    proxyUrl: proxy ?? proxyFromEnvironment(server),
  };
}

export function toUser(user: Located<UserEntry>): User {
  const { file, name, entry } = user;
  const where = `${file}: users[${name}]`;
  return {
    name,
    token: tokenOf(where, user),
    ...clientCertificate(where, user),
    username: entry.username,
    password: entry.password,
    impersonateUser: entry.as,
    authProvider: entry['auth-provider'],
  };
}

function tokenOf(where: string, user: Located<UserEntry>): string | undefined {
  const saved = fileAsBase64(where, user, 'tokenFile');
  const token = (saved === undefined ? user.entry.token : decodeText(Buffer.from(saved, 'base64')))?.trim();
  if (token !== undefined && !/^[ -~]+$/.test(token)) {
    throw new InputError(
      `${where}.${saved === undefined ? 'token' : 'tokenFile'}: expected one line of ASCII text`,
    );
  }
  return token;
}

/** Checked here, because on connecting a wrong pair would pass for a fault of the cluster. */
function clientCertificate(where: string, user: Located<UserEntry>): Pick<User, 'certData' | 'keyData'> {
  const certData = user.entry['client-certificate-data'] ?? fileAsBase64(where, user, 'client-certificate');
  if (certData === undefined) return {};
  const keyData = user.entry['client-key-data'] ?? fileAsBase64(where, user, 'client-key');
  const wrong = (key: 'client-certificate' | 'client-key', expected: string): InputError =>
    new InputError(`${where}.${key}${user.entry[`${key}-data`] ? '-data' : ''}: expected ${expected}`);

  const cert = Buffer.from(certData, 'base64');
  if (!suitsTls({ cert })) throw wrong('client-certificate', 'a PEM certificate');
  if (keyData === undefined || !suitsTls({ cert, key: Buffer.from(keyData, 'base64') }))
    throw wrong('client-key', 'the unencrypted PEM key of the client certificate');
  return { certData, keyData };
}

function suitsTls(pair: { cert: Buffer; key?: Buffer }): boolean {
  try {
    createSecureContext(pair);
    return true;
  } catch {
    return false;
  }
}

function urlOf(text: string | undefined, protocol: RegExp, problem: string): URL {
  const url = text !== undefined && URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !protocol.test(url.protocol)) throw new InputError(problem);
  return url;
}

function fileAsBase64<Key extends string>(
  where: string,
  { file, entry }: Located<{ [key in Key]?: string }>,
  key: Key,
): string | undefined {
  const path = entry[key];
  if (path === undefined) return undefined;
  try {
    return readFileSync(resolve(dirname(file), path), 'base64');
  } catch (error) {
    throw fileError(`${where}.${key}: ${path}`, error);
  }
}
