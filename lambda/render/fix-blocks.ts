import { groupBy, unique, type NonEmpty } from '../lists.ts';
import type { Fix } from '../model/finding.ts';

/** Shown whole or not at all: the advice and the lasting fix hold the warnings that go with the commands. */
export type Steps = Record<keyof Fix, string[]>;

interface FixBlock<Item> {
  items: NonEmpty<Item>;
  steps: Steps;
}

/** One block for each cluster, so that one paste acts on one cluster. Clusters share a block only if it is all prose. */
export function fixBlocks<Item extends { fix: Fix }>(
  items: Item[],
  clusterOf: (item: Item) => string,
): FixBlock<Item>[] {
  const blocks = groupBy(items, clusterOf).map((same) => ({ items: same, steps: stepsOf(same) }));
  return groupBy(blocks, ({ items: [first], steps }) =>
    steps.commands.length > 0 ? clusterOf(first) : JSON.stringify(steps),
  ).map(([first, ...rest]) => ({
    items: [...first.items, ...rest.flatMap((block) => block.items)],
    steps: first.steps,
  }));
}

export function textsOf({ commands, advice, verify, lasting }: Fix): string[] {
  return [...commands, ...(advice === undefined ? [] : [advice]), verify, lasting];
}

function stepsOf(items: { fix: Fix }[]): Steps {
  const all = (part: keyof Fix): string[] => unique(items.flatMap(({ fix }) => fix[part] ?? []));
  return { commands: all('commands'), advice: all('advice'), verify: all('verify'), lasting: all('lasting') };
}
