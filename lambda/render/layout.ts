/** The label stands in a column of its own, beside the first line. */
export function labelled(label: string, lines: string[], width = 9): string[] {
  return lines.map((line, index) => `  ${(index === 0 ? label : '').padEnd(width)}${line}`);
}

/** The first `most` lines, and a count of the rest. */
export function few(
  lines: string[],
  most: number,
  rest = (count: number) => `(and ${count} more like this)`,
): string[] {
  return lines.length > most ? [...lines.slice(0, most), rest(lines.length - most)] : lines;
}
