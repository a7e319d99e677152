import { InvalidArgumentError, Option, type Command } from 'commander';
import { SEVERITIES, type Severity } from '../../lambda/model/finding.ts';
import { formatOption, withStoreOptions, type StoreOptions } from './options.ts';

const UNIT_MS = { s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const MOST_DAYS = 365;
const MAX_TEXT_LENGTH = 500;

type Tag = [key: string, pattern: string];

export interface SelectorOptions {
  rule?: string;
  cluster: string[];
  resource?: string;
  tag: Tag[];
}

export interface StatusOptions extends StoreOptions {
  format: 'text' | 'json';
  failOn?: Severity;
}

export type UnsilenceOptions = StoreOptions & SelectorOptions;

export interface SilenceOptions extends StoreOptions, SelectorOptions {
  /** In milliseconds. */
  for: number;
  reason: string;
  sameCause?: boolean;
  route?: string;
}

export function withStatusOptions(command: Command): Command {
  return withStoreOptions(command)
    .addOption(formatOption('text', 'json'))
    .addOption(
      new Option(
        '--fail-on <severity>',
        'exit 1 on a finding of this severity or worse, and 3 if anything is unchecked or overdue',
      ).choices(SEVERITIES),
    );
}

export function withSilenceOptions(command: Command): Command {
  return withSelectorOptions(command)
    .requiredOption('--for <duration>', 'how long, as in 30m, 4h or 2d', duration)
    .requiredOption('--reason <text>', 'why; it goes into the evidence', text)
    .option('--same-cause', 'add the open findings that have the same cause')
    .option('--route <name>', 'with --same-cause: only those that this route was notified of');
}

export function withSelectorOptions(command: Command): Command {
  return withStoreOptions(command)
    .option('--rule <pattern>', 'findings of these rules', text)
    .addOption(
      new Option('--cluster <pattern>', 'in the clusters with this name or ARN; may be repeated')
        .argParser((pattern, earlier: string[]) => [...earlier, text(pattern)])
        .default([], 'any'),
    )
    .option('--resource <pattern>', 'on the resources with this name or Kind/name', text)
    .addOption(
      new Option('--tag <key=value>', 'in the clusters with this tag; may be repeated')
        .argParser(addTag)
        .default([], 'any'),
    );
}

function duration(value: string): number {
  if (!/^(\d+(\.\d+)?[smhdw])+$/.test(value))
    throw new InvalidArgumentError('Expected a number and a unit (s, m, h, d or w), as in 30m, 4h or 1d12h.');
  const total = Object.entries(UNIT_MS)
    .flatMap(([unit, ms]) =>
      (value.match(new RegExp(`[\\d.]+${unit}`, 'g')) ?? []).map((part) => parseFloat(part) * ms),
    )
    .reduce((sum, ms) => sum + ms);
  if (total < UNIT_MS.s || total > MOST_DAYS * UNIT_MS.d)
    throw new InvalidArgumentError(`Expected from 1s to ${MOST_DAYS}d.`);
  return total;
}

function text(value: string): string {
  if (value.trim() === '' || value.length > MAX_TEXT_LENGTH)
    throw new InvalidArgumentError(`Expected from 1 to ${MAX_TEXT_LENGTH} characters.`);
  return value.trim();
}

function addTag(value: string, earlier: Tag[]): Tag[] {
  const [, key, pattern] = /^([^=]+)=(.*)$/.exec(value) ?? [];
  if (key === undefined || pattern === undefined) throw new InvalidArgumentError('Expected key=value.');
  if (earlier.some(([other]) => other === key))
    throw new InvalidArgumentError(`A cluster has one value for ${key}; make a silence for each.`);
  return [...earlier, [key, pattern] satisfies Tag].sort(([a], [b]) => a.localeCompare(b));
}
