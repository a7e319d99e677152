/** Builds a command in which every interpolated value is one word of plain text. */
export function sh(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return parts.reduce((command, part, index) => command + quote(String(values[index - 1])) + part);
}

function quote(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
