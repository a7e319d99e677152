import { unique } from '../../lists.ts';
import type { Fix, Resource } from '../../model/finding.ts';
import { sh } from '../../model/shell.ts';
import type { Metadata } from '../../model/snapshot/metadata.ts';
import { installerOf, type Installer } from './installer.ts';

/** A change to one object. */
export type Edit = { object: Resource; namespace?: string; undoneBy: Installer | undefined } & (
  | { verb: 'delete' }
  | { verb: 'scale'; replicas: number }
  | {
      verb: 'patch';
      type: 'merge' | 'strategic';
      patch: object;
      /** Where the value of `COPIED_CA` is read when the command runs. */
      caFrom?: { object: Resource; jsonPath: string };
    }
);

/** A script is for what no installer would undo, such as a migration or a new grant. */
export type Command = Edit | { verb: 'run'; script: string };

/** The advice to repeat a change or a deletion in the object's source. */
interface Keep {
  keep: 'change' | 'deletion';
  undoneBy: Installer | undefined;
}

/** A fix as data. */
export interface Remedy extends Pick<Fix, 'advice' | 'verify'> {
  commands?: Command[];
  /** The commands change nothing in the cluster, so they can be run ahead of the change that needs them. */
  precedesApply?: true;
  lasting: string | Keep;
}

export const COPIED_CA = '$ca';

export function run(script: string): Command {
  return { verb: 'run', script };
}

export function keepTheChange(metadata: Metadata): Keep {
  return { keep: 'change', undoneBy: installerOf(metadata) };
}

export function keepItDeleted(metadata: Metadata): Keep {
  return { keep: 'deletion', undoneBy: installerOf(metadata) };
}

export function wordFix(remedy: Remedy): Fix {
  const { commands = [], advice, verify, lasting } = remedy;
  const texts = [...undoWarnings(remedy), lasting].map((each) =>
    typeof each === 'string' ? each : wordKeep(each),
  );
  return { commands: unique(commands.map(wordCommand)), advice, verify, lasting: unique(texts).join(' ') };
}

/** One for each edit that an installer would undo, unless `lasting` warns of that installer itself. */
export function undoWarnings({ commands = [], lasting }: Remedy): Keep[] {
  const named = typeof lasting === 'string' ? undefined : lasting.undoneBy?.description;
  return commands.flatMap((command): Keep[] =>
    command.verb === 'run' || !command.undoneBy || command.undoneBy.description === named
      ? []
      : [{ keep: command.verb === 'delete' ? 'deletion' : 'change', undoneBy: command.undoneBy }],
  );
}

function wordKeep({ keep, undoneBy }: Keep): string {
  if (keep === 'deletion') {
    return undoneBy
      ? `If the source of ${undoneBy.description} still holds it, remove it there too, or it comes back. Check for leftovers after each upgrade.`
      : 'If it comes back, a controller is recreating it: remove that controller. Check for leftovers after each upgrade.';
  }
  return undoneBy
    ? `This is managed by ${undoneBy.description}: make the same change in its source, or the next ${undoneBy.tool === 'Helm' ? 'upgrade' : 'sync'} undoes it.`
    : 'Make the same change in the manifest that this came from.';
}

export function wordCommand(command: Command): string {
  if (command.verb === 'run') return command.script;
  const { verb, object, namespace } = command;
  const start =
    sh`kubectl ${verb} ${kubectlName(object)}` + (namespace === undefined ? '' : sh` -n ${namespace}`);
  if (command.verb === 'delete') return start;
  if (command.verb === 'scale') return start + sh` --replicas=${command.replicas}`;
  const { type, caFrom } = command;
  const patch = start + (type === 'merge' ? ' --type=merge' : '') + sh` -p ${JSON.stringify(command.patch)}`;
  if (!caFrom) return patch;
  const read = sh`kubectl get ${kubectlName(caFrom.object)} -o ${`jsonpath={${caFrom.jsonPath}}`}`;
  return `ca=$(${read}) && ${patch.replace(COPIED_CA, () => `'"$ca"'`)}`;
}

/** `kind/name` is one word, so no name can pass for a flag. */
function kubectlName({ kind, name }: Resource): string {
  return `${kind === 'CustomResourceDefinition' ? 'crd' : kind.toLowerCase()}/${name}`;
}
