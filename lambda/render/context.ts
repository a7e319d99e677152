import type { Fix } from '../model/finding.ts';
import { sh } from '../model/shell.ts';
import { TOOL_NAME } from '../version.ts';

/** The cluster that a command is for. In a fleet the context is the cluster's ARN. */
export interface KubeTarget {
  context: string;
  kubeconfig?: string;
}

const HOW_TO_GET_A_CONTEXT =
  "Commands name their cluster by its ARN, and fail without a context of that name. To add it and make it current, with credentials for the cluster's account: aws eks update-kubeconfig --region REGION --name NAME";

const HERE_DOCUMENT = /<<'(?<end>\w+)'\n[^]*?\n\k<end>$/;
/** As `sh` writes it. An apostrophe in a sentence follows a letter, so it opens none. */
const QUOTED_WORD = /(?<![^\s=])'[^']*'(?:\\'|"\$\w+"|'[^']*')*/;
const AT_COMMAND_START = /(?<=^|[(`]|[|&;:] )(?:kubectl|helm)(?= )/;
/** A namespace or a container may be called kubectl or helm too. */
const IN_A_SENTENCE = /(?<= )(?<! -[a-z] )(?:kubectl|helm)(?= [a-z]| -n )/;
const OWN_COMMAND = new RegExp(`(?<![^\\s\`])${TOOL_NAME} (?:audit|preflight)\\b`);
/** What is quoted is matched only to be passed over: it is data, and may come from a cluster. */
const PROGRAMS = new RegExp(
  `${HERE_DOCUMENT.source}|${QUOTED_WORD.source}|${AT_COMMAND_START.source}|${IN_A_SENTENCE.source}|${OWN_COMMAND.source}`,
  'gm',
);

/** Points every command in a script or a sentence at one cluster, whatever the shell's current context is. */
export function inContext(text: string, { context, kubeconfig }: KubeTarget): string {
  const file = kubeconfig === undefined ? '' : sh` --kubeconfig ${kubeconfig}`;
  return text.replace(PROGRAMS, (match) => {
    if (/^['<]/.test(match)) return match;
    return match + file + sh` ${match === 'helm' ? '--kube-context' : '--context'} ${context}`;
  });
}

/** A fix as people are shown it. One for an account or a region has no target. */
export function fixInContext(fix: Fix, target: KubeTarget | undefined): Fix {
  if (!target) return fix;
  return {
    ...fix,
    commands: fix.commands.map((command) => inContext(command, target)),
    advice: fix.advice === undefined ? undefined : inContext(fix.advice, target),
    verify: inContext(fix.verify, target),
  };
}

/** Said once in a message, and only if one of its texts needs it. */
export function contextNote(texts: readonly string[]): string[] {
  return texts.some((text) => /--(?:kube-)?context arn:/.test(text)) ? [HOW_TO_GET_A_CONTEXT] : [];
}
