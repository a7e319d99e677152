import { printable } from '../../../text.ts';

/** Text that is HTML already. Everything else that goes into a template is escaped. */
export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

export function html(literals: TemplateStringsArray, ...values: Content[]): Markup {
  // The source's indentation would be a third of a large report.
  return new Markup(
    literals.map((literal, index) => literal.replace(/\n\s*/g, '\n') + textOf(values[index])).join(''),
  );
}

function textOf(content: Content): string {
  if (content === undefined || content === false) return '';
  if (content instanceof Markup) return content.text;
  if (typeof content === 'object') return content.map(textOf).join('');
  return printable(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
