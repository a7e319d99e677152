import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { closest } from 'fastest-levenshtein';
import { InputError } from '../../lambda/errors.ts';
import { readTextFile } from '../../lambda/input/text-file.ts';
import { validate } from '../../lambda/input/validate.ts';
import { parseYaml } from '../../lambda/input/yaml.ts';
import { kubeconfigSchema, type ClusterEntry, type Kubeconfig, type UserEntry } from './schema.ts';

/** An entry, with the file that its relative paths and its errors refer to. */
export interface Located<Entry> {
  file: string;
  name: string;
  entry: Entry;
}

export interface KubeContext {
  name: string;
  cluster: Located<ClusterEntry>;
  user: Located<UserEntry> | undefined;
}

/** Merges as kubectl does: of several files, the first to set a name or the current context wins. */
export function loadContext(options: { kubeconfig?: string; context?: string }): KubeContext {
  const files = kubeconfigFiles(options.kubeconfig).map((file) => ({ file, config: readKubeconfig(file) }));
  const source = files.map(({ file }) => file).join(delimiter);
  const find = <Item extends { name: string }>(
    key: string,
    name: string,
    items: (config: Kubeconfig) => Item[],
  ): Located<Item> => {
    const all = files.flatMap(({ file, config }) =>
      items(config).map((entry) => ({ file, name: entry.name, entry })),
    );
    const found = all.find((item) => item.name === name);
    if (found) return found;
    const nearest =
      all.length > 0
        ? `; did you mean "${closest(
            name,
            all.map((item) => item.name),
          )}"?`
        : '';
    throw new InputError(`${source}: ${key}: expected an entry named "${name}"${nearest}`);
  };

  const name = options.context ?? files.map(({ config }) => config['current-context']).find(Boolean);
  if (name === undefined)
    throw new InputError(
      `${source}: current-context: expected the name of a context; set one or pass --context`,
    );
  const { context } = find('contexts', name, (config) => config.contexts).entry;
  const cluster = find('clusters', context.cluster, (config) => config.clusters);
  const user = context.user ? find('users', context.user, (config) => config.users) : undefined;
  return {
    name,
    cluster: { ...cluster, entry: cluster.entry.cluster },
    user: user?.entry.user ? { ...user, entry: user.entry.user } : undefined,
  };
}

function readKubeconfig(file: string): Kubeconfig {
  const discreetly = { showValues: false };
  return validate(kubeconfigSchema, parseYaml(readTextFile(file), file, discreetly) ?? {}, file, discreetly);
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
