import { styleText } from 'node:util';
import type { Severity } from '../../lambda/model/finding.ts';
import { spelledOut } from '../../lambda/text.ts';

const SEVERITY_COLOURS = {
  critical: 'red',
  high: 'magenta',
  medium: 'yellow',
  low: 'cyan',
  info: 'gray',
} as const;

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  // JSON leaves these as they are, but a terminal would act on them.
  print(JSON.stringify(value, null, 2).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g, spelledOut));
}

export function severityBadge(severity: Severity): string {
  const label = severity.toUpperCase();
  return process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb'
    ? styleText(['bold', SEVERITY_COLOURS[severity]], label, { validateStream: false })
    : label;
}
