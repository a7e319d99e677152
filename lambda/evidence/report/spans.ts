import type { Span } from './model.ts';

/** States once what many runs repeat. Runs are added newest first, so the newest wording is kept. */
export class Spans<Item extends object> {
  readonly #spans = new Map<string, Item & Span>();
  readonly #identityOf: (item: Item) => unknown;

  constructor(identityOf: (item: Item) => unknown) {
    this.#identityOf = identityOf;
  }

  add(items: readonly Item[], startedAt: string): void {
    for (const item of items) {
      const key = JSON.stringify(this.#identityOf(item));
      const span = this.#spans.get(key);
      if (!span) this.#spans.set(key, { ...item, firstSeen: startedAt, lastSeen: startedAt, runs: 1 });
      else if (span.firstSeen !== startedAt)
        Object.assign(span, { firstSeen: startedAt, runs: span.runs + 1 });
    }
  }

  all(): (Item & Span)[] {
    return [...this.#spans.values()];
  }
}
