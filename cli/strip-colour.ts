import { stripVTControlCharacters } from 'node:util';

export function stripColour(text: string): string {
  return text.includes('\u001b') ? stripVTControlCharacters(text) : text;
}
