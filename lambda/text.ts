/** "a, b and c"; beyond `most` names, "a, b and 4 more". */
export function inWords(names: readonly string[], most = 4): string {
  const shown =
    names.length > most ? [...names.slice(0, most - 1), `${names.length - most + 1} more`] : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1) ?? ''}` : shown.join('');
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

export function truncate(text: string, length: number): string {
  // A cut may fall inside a surrogate pair, and half of one is not valid UTF-8.
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/\p{Surrogate}$/u, '')}…`;
}

/** One UTF-16 unit as a JSON escape. */
export function spelledOut(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Spells out control and direction characters, so that a cluster's text cannot drive a terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]|[\u2028-\u202e\u2066-\u2069]/gu, spelledOut);
}

export function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, ' ').trim());
}
