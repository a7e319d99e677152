import { STEPS, type Checkup, type Failure } from '../../lambda/job/doctor/checkup.ts';
import { groupBy, unique, type NonEmpty } from '../../lambda/lists.ts';
import { contextNote, inContext } from '../../lambda/render/context.ts';
import { few, labelled } from '../../lambda/render/layout.ts';
import { counted, oneLine } from '../../lambda/text.ts';
import type { Examination } from '../doctor/examine.ts';

const MOST_ERRORS = 8;

const rows = (label: string, lines: string[]): string[] => labelled(label, lines.map(oneLine), 7);

type Failed = Checkup & { failure: Failure };

export function renderExamination({ checkups, unchecked, excluded }: Examination): string {
  const failed = checkups
    .filter((checkup): checkup is Failed => checkup.failure !== undefined)
    .map(withContext)
    .sort((a, b) => STEPS.indexOf(a.failure.step) - STEPS.indexOf(b.failure.step));
  const passed = checkups.filter(({ failure }) => !failure);
  const logOnly = checkups.filter((checkup) => checkup.logOnly).length;
  const clusters = checkups.filter(({ kind }) => kind === 'cluster').length;
  const unlisted = checkups.length - clusters;
  const unanswered = unchecked.reduce((sum, { size }) => sum + size, 0);

  const summary = [
    checkups.length + unanswered === 0
      ? 'No cluster was found. Check the accounts, regions and cluster filters.'
      : `${passed.length} of ${counted(clusters, 'cluster')} passed.`,
    logOnly > 0 && `${counted(logOnly, 'cluster is', 'clusters are')} watched by log alone.`,
    unlisted > 0 && `${counted(unlisted, 'account or region', 'accounts or regions')} could not be listed.`,
    unanswered > 0 && `${unanswered} more could not be checked.`,
    excluded > 0 && `Discovery left out ${counted(excluded, 'cluster')}.`,
  ];
  return [
    ...groupBy(passed, ({ notTried = [], hints = [] }) => [...notTried, ...hints].join()).map(passLines),
    ...groupBy(failed, ({ failure, logOnly, hints }) =>
      JSON.stringify([failure.step, failure.cause, logOnly, hints]),
    ).map(failureLines),
    contextNote(failed.flatMap(({ failure }) => [...failure.commands, failure.advice ?? ''])),
    unique(unchecked.map(({ error }) => `NOT CHECKED  ${oneLine(error)}`)),
    [summary.filter(Boolean).join(' ')],
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

function withContext(checkup: Failed): Failed {
  const { kind, id, failure } = checkup;
  const named = (text: string): string => (kind === 'cluster' ? inContext(text, { context: id }) : text);
  const { commands, advice } = failure;
  return {
    ...checkup,
    failure: { ...failure, commands: commands.map(named), advice: advice && named(advice) },
  };
}

function passLines(group: NonEmpty<Checkup>): string[] {
  const [{ notTried = [], hints = [] }] = group;
  const note = `A collector makes only the audit's own calls, so these could not be tried: ${notTried.join(', ')}.`;
  return [
    ...group.map((checkup) => `PASS  ${oneLine(nameOf(checkup))}`),
    ...rows('Note', notTried.length > 0 ? [note] : []),
    ...hints.flatMap((hint) => rows('Hint', [hint])),
  ];
}

function failureLines(group: NonEmpty<Failed>): string[] {
  const [{ failure: first, logOnly, hints = [] }] = group;
  const failures = group.map(({ failure }) => failure);
  const errors = unique(failures.flatMap((failure) => failure.errors));
  const commands = group.flatMap(({ id, failure }) =>
    group.length > 1 && failure.commands.length > 0 ? [`# in ${id}`, ...failure.commands] : failure.commands,
  );
  return [
    logOnly
      ? `LOG   watched by log alone, with no full audit: ${oneLine(first.cause)}`
      : `FAIL  ${first.step}: ${oneLine(first.cause)}`,
    ...rows('Where', group.map(nameOf)),
    ...rows(
      'Seen',
      few(errors, MOST_ERRORS, (rest) => `and ${rest} more`),
    ),
    ...rows('Fix', commands),
    ...rows(commands.length > 0 ? 'Note' : 'Fix', unique(failures.flatMap(({ advice }) => advice ?? []))),
    ...hints.flatMap((hint) => rows('Hint', [hint])),
  ];
}

function nameOf({ kind, id, collector }: Checkup): string {
  if (kind !== 'cluster') return `${kind} ${id}`;
  return collector === undefined ? id : `${id} (through collector ${collector})`;
}
