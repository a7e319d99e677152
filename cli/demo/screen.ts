import type { Message } from '../../lambda/model/message.ts';
import { pageSchema } from '../../lambda/publish/channels/pagerduty/page.ts';
import { print } from '../render/terminal.ts';

export function heading(text: string): void {
  print(`\n${`== ${text} `.padEnd(80, '=')}\n`);
}

export function printMails(messages: Message[]): void {
  for (const { subject = '', body } of messages) print(`Subject: ${subject}\n\n${body}`);
}

/** A line for each page of `messages`. A resolve holds only a key, so its title is looked up in `earlier`. */
export function printPages(messages: Message[], earlier: Message[]): void {
  const titles = new Map(
    [...earlier, ...messages]
      .filter(({ trail }) => !trail)
      .map(({ body }) => pageSchema.parse(JSON.parse(body)))
      .map(({ dedup_key, payload }) => [dedup_key, payload.summary]),
  );
  for (const { body, trail } of messages) {
    const key = trail ? body : pageSchema.parse(JSON.parse(body)).dedup_key;
    print(`${trail ? 'RESOLVE' : 'PAGE   '}  ${titles.get(key) ?? key}`);
  }
}
