import { tally } from '../../lambda/render/summary.ts';
import { counted, oneLine } from '../../lambda/text.ts';
import type { LiveCheck } from '../explain/check-live.ts';
import type { Entry } from '../explain/tally.ts';

export type CheckedEntry = Entry & { live?: LiveCheck };

export function renderExplanation(entries: CheckedEntry[], lines: number): string {
  if (lines === 0) return 'The log is empty. If a command feeds it, check that the command worked.';
  if (entries.length === 0) return `Nothing about webhooks or CRDs in ${counted(lines, 'line')}.`;
  const verdicts = tally(
    ['fault', 'unknown', 'harmless'],
    entries.map(({ verdict }) => verdict),
  );
  return [...entries.map(renderEntry), `${counted(lines, 'line')} read: ${verdicts}.`].join('\n\n');
}

function renderEntry(entry: CheckedEntry): string {
  const {
    verdict,
    cause,
    count,
    firstSeen,
    lastSeen,
    webhook,
    configuration,
    crd,
    groupKind,
    sample,
    nextStep,
  } = entry;
  const span =
    firstSeen === undefined
      ? ''
      : firstSeen === lastSeen
        ? `, at ${firstSeen}`
        : `, from ${firstSeen} to ${lastSeen ?? ''}`;
  const rows = [
    ['Seen', `${counted(count, 'time')}${span}`],
    ['Webhook', webhook ?? configuration],
    ['CRD', crd ?? groupKind],
    ['Sample', sample],
    ['Next', nextStep],
    ...liveLines(entry).map((line, index) => [index === 0 ? 'Cluster' : '', line]),
  ];
  return [
    `${verdict.toUpperCase()}  ${oneLine(cause)}`,
    ...rows.flatMap(([label = '', text]) =>
      text === undefined ? [] : `  ${label.padEnd(8)} ${oneLine(text)}`,
    ),
  ].join('\n');
}

function liveLines({ verdict, live }: CheckedEntry): string[] {
  if (!live) return [];
  if (live.status === 'not-tested') return ['The audit could not test this. Try audit --probe-admission.'];
  if (live.status === 'not-found')
    return [
      verdict === 'harmless'
        ? 'The audit agrees: it finds no fault behind them.'
        : 'The audit finds no such fault now, so these lines may be history.',
    ];
  return [
    verdict === 'harmless'
      ? 'These lines are harmless, but the audit does find a fault. `audit` prints the fix.'
      : 'The audit confirms it. `audit` prints the fix.',
    ...live.findings.map(
      ({ severity, rule, resource, id, cause }) =>
        `${severity} ${rule} on ${resource.name} (${id}): ${cause}`,
    ),
  ];
}
