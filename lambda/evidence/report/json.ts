import { printable } from '../../text.ts';
import type { Report } from './model.ts';

/** `printable` writes JSON's own escapes, so the values stay exact and a terminal acts on none. */
export function renderJson(report: Report): string {
  return `${printable(JSON.stringify(report, null, 2))}\n`;
}
