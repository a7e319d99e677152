import { TOOL_NAME } from '../../../version.ts';
import { html, type Content, type Markup } from './markup.ts';

const PROGRAM = new RegExp(`(?:kubectl|helm|aws|${TOOL_NAME}) `);
/** What is quoted is data, so nothing in it ends a command. */
const ARGUMENTS = /(?:'[^']*'|\\.|[^'\\\n])+?/;
const END_OF_SENTENCE = /\.?$|\. | [A-Z][a-z]* [a-z]/;
/** A command is the whole text or follows a colon, and runs to the end of its sentence. */
const COMMAND = `(?<=^|: )${PROGRAM.source}${ARGUMENTS.source}(?=${END_OF_SENTENCE.source})`;
const CODE = new RegExp(`(${COMMAND}|\`[^\`]+\`)`);

/** A fix's sentences, with their commands and backticked words as code. */
export function prose(text: string, canCopy: boolean): Content {
  return text.split(CODE).map((part, index) => {
    if (index % 2 === 0) return part;
    const code = part.replace(/^`([^`]+)`$/, '$1');
    const isCommand = code.search(PROGRAM) === 0 && !code.endsWith('...');
    return isCommand && canCopy
      ? html`<span class="command ${part === text && 'alone'}"><code>${code}</code> ${copyButton()}</span>`
      : html`<code>${code}</code>`;
  });
}

/** The script shows it, since it does nothing without one. */
export function copyButton(): Markup {
  return html`<button class="copy" type="button" aria-live="polite" hidden>Copy</button>`;
}
