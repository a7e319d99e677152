import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Cluster, User } from '@kubernetes/client-node';
import { InputError } from '../../lambda/errors.ts';
import { fileError } from '../../lambda/input/text-file.ts';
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
    server: server.href,
    caData,
    // The library takes a plain http:// server, such as `kubectl proxy`, only with this set.
    skipTLSVerify: entry['insecure-skip-tls-verify'] === true || server.protocol === 'http:',
    tlsServerName: entry['tls-server-name'],
    proxyUrl: proxy ?? proxyFromEnvironment(server),
  };
}

export function toUser(user: Located<UserEntry>, cluster: Cluster): User {
  const { file, name, entry } = user;
  const where = `${file}: users[${name}]`;
  const tokenFromFile = fileAsBase64(where, user, 'tokenFile');
  return {
    name,
    token: tokenFromFile === undefined ? entry.token : Buffer.from(tokenFromFile, 'base64').toString().trim(),
    certData: entry['client-certificate-data'] ?? fileAsBase64(where, user, 'client-certificate'),
    keyData: entry['client-key-data'] ?? fileAsBase64(where, user, 'client-key'),
    username: entry.username,
    password: entry.password,
    impersonateUser: entry.as,
    authProvider: entry['auth-provider'],
    exec: entry.exec && execPlugin(entry.exec, file, cluster),
  };
}

/** kubectl finds a relative command beside the kubeconfig, and tells the plugin what it wants. */
function execPlugin(exec: NonNullable<UserEntry['exec']>, file: string, { server, caData }: Cluster): object {
  const cluster = exec.provideClusterInfo ? { server, 'certificate-authority-data': caData } : undefined;
  const info = { apiVersion: exec.apiVersion, kind: 'ExecCredential', spec: { interactive: false, cluster } };
  return {
    command: /[/\\]/.test(exec.command) ? resolve(dirname(file), exec.command) : exec.command,
    args: exec.args,
    env: [...exec.env, { name: 'KUBERNETES_EXEC_INFO', value: JSON.stringify(info) }],
  };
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
