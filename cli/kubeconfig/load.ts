import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import type { Cluster } from '@kubernetes/client-node';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { closest } from 'fastest-levenshtein';
import type * as z from 'zod';
import { InputError } from '../../lambda/errors.ts';
import { readTextFile } from '../../lambda/input/text-file.ts';
import { validate } from '../../lambda/input/validate.ts';
import { parseYaml } from '../../lambda/input/yaml.ts';
import { checkedCluster, checkedUser } from './check.ts';
import { kubeconfigSchema, type ExecEntry } from './schema.ts';

export interface KubeContext {
  name: string;
  cluster: Cluster;
  kubeConfig: KubeConfig;
  exec?: ExecEntry;
  /** From as-groups, which the library does not read. */
  groups: string[];
}

type Source = z.infer<typeof kubeconfigSchema> & { file: string; loaded: KubeConfig };

/** As in kubectl, the first file to set a name or the current context wins. The library's merge refuses a repeat. */
export function loadContext(options: { kubeconfig?: string; context?: string }): KubeContext {
  const files = kubeconfigFiles(options.kubeconfig);
  const sources = files.map(readKubeconfig);
  const sourceOf = (key: 'contexts' | 'clusters' | 'users', name: string): Source => {
    const found = sources.find((source) => source[key].some((entry) => entry.name === name));
    if (found) return found;
    const names = sources.flatMap((source) => source[key].map((entry) => entry.name));
    const nearest = names.length > 0 ? `; did you mean "${closest(name, names)}"?` : '';
    throw new InputError(`${files.join(delimiter)}: ${key}: expected an entry named "${name}"${nearest}`);
  };

  const name = options.context ?? sources.map((source) => source['current-context']).find(Boolean);
  if (name === undefined)
    throw new InputError(
      `${files.join(delimiter)}: current-context: expected the name of a context; set one or pass --context`,
    );
  const { cluster: clusterName = '', user: userName = '' } =
    sourceOf('contexts', name).loaded.getContextObject(name) ?? {};
  const from = sourceOf('clusters', clusterName);
  const cluster = checkedCluster(
    `${from.file}: clusters[${clusterName}]`,
    from.loaded.getCluster(clusterName),
  );

  const { file, users, loaded } = userName ? sourceOf('users', userName) : from;
  const {
    tokenFile,
    exec,
    'as-groups': groups = [],
  } = users.find((entry) => entry.name === userName)?.user ?? {};
  const beside = (path: string): string => resolve(dirname(file), path);
  const user = checkedUser(
    `${file}: users[${userName}]`,
    loaded.getUser(userName),
    tokenFile && beside(tokenFile),
  );

  // Like kubectl, send no credentials in the clear.
  const isPlain = cluster.server.startsWith('http:');
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromClusterAndUser(
    cluster,
    isPlain ? { name: user.name, impersonateUser: user.impersonateUser } : user,
  );
  const context = { name, cluster, kubeConfig, groups };
  if (!exec || isPlain || user.token) return context;
  return { ...context, exec: /[/\\]/.test(exec.command) ? { ...exec, command: beside(exec.command) } : exec };
}

/** Parsed here first, since the library cannot read UTF-16, and its YAML errors quote the file. */
function readKubeconfig(file: string): Source {
  const discreetly = { showValues: false };
  const data = parseYaml(readTextFile(file), file, discreetly) ?? {};
  const content = validate(kubeconfigSchema, data, file, discreetly);
  const loaded = new KubeConfig();
  loaded.loadFromString(JSON.stringify(content), { onInvalidEntry: 'filter' });
  loaded.makePathsAbsolute(dirname(file));
  return { ...content, file, loaded };
}

function kubeconfigFiles(explicit: string | undefined): string[] {
  if (explicit !== undefined) return [explicit];
  const listed = (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  const candidates = listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')];
  const existing = candidates.filter((file) => existsSync(file));
  if (existing.length === 0)
    throw new InputError(`no kubeconfig at ${candidates.join(' or ')}; pass --kubeconfig or set KUBECONFIG`);
  return existing;
}
