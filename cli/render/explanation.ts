import { labelled } from '../../lambda/render/layout.ts';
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
  const { verdict, cause, count, firstSeen, lastSeen } = entry;
  const span =
    firstSeen === undefined
      ? ''
      : firstSeen === lastSeen
        ? `, at ${firstSeen}`
        : `, from ${firstSeen} to ${lastSeen ?? ''}`;
  const row = (label: string, text?: string): string[] =>
    labelled(label, text === undefined ? [] : [oneLine(text)]);
  return [
    `${verdict.toUpperCase()}  ${oneLine(cause)}`,
    ...row('Seen', `${counted(count, 'time')}${span}`),
    ...row('Webhook', entry.webhook ?? entry.configuration),
    ...row('CRD', entry.crd ?? entry.groupKind),
    ...row('API', entry.apiService),
    ...row('Sample', entry.sample),
    ...row('Next', entry.nextStep),
    ...labelled('Cluster', liveLines(entry).map(oneLine)),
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
