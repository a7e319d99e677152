import { MAX_DEPTH } from './yaml-tokens.ts';

/** Keeps what one text parses to within a few hundred megabytes. A dump of a cluster has a value to 25 bytes or more. */
const MAX_VALUES = 4_000_000;

interface JsonDocument {
  start: number;
  end: number;
  data: unknown;
}

/**
 * The JSON objects and lists that a text begins with, which `jq` prints in a row. JSON.parse is many times
 * faster than the YAML parser. It stops at anything broken or past a limit, for that parser to say what is wrong.
 */
export function* leadingJson(text: string): Iterable<JsonDocument> {
  let [start, depth, values, isInString] = [0, 0, 0, false];
  for (let index = 0; index < text.length && depth <= MAX_DEPTH && values <= MAX_VALUES; index++) {
    const character = text.charAt(index);
    if (isInString) {
      if (character === '\\') index++;
      else isInString = character !== '"';
    } else if (character === '{' || character === '[') {
      if (depth++ === 0) start = index;
      values++;
    } else if (depth === 0) {
      if (character.trim() !== '') return;
    } else if (character === '"') isInString = true;
    else if (character === ',') values++;
    else if ((character === '}' || character === ']') && --depth === 0) {
      let data: unknown;
      try {
        data = JSON.parse(text.slice(start, index + 1));
      } catch {
        return;
      }
      yield { start, end: index + 1, data };
    }
  }
}
