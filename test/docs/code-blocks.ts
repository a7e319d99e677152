import { readFileSync } from 'node:fs';

/** A page's fenced blocks in one language, so that a test runs what a reader would paste. */
export function codeBlocks(page: string, language: string) {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), 'utf8');
  return [...text.matchAll(/^```(\w*)\n(.*?)^```$/gms)]
    .filter(([, found]) => found === language)
    .map(([, , code]) => code);
}
