import type { Snapshot } from '../../../lambda/model/snapshot/snapshot.ts';
import { need, read } from '../../../lambda/model/snapshot/source.ts';
import { buildSnapshot, type Changes } from './build-snapshot.ts';

/** One snapshot with `count` callers, each as `changesOf` describes it. */
export function manyCallers(count: number, changesOf: (index: number) => Changes = () => ({})): Snapshot {
  const parts = Array.from({ length: count }, (_, index) => {
    const name = `check-${index}.example.com`;
    const changes = changesOf(index);
    const type = changes.caller ?? 'validating';
    return buildSnapshot({
      probe: { crd: name },
      webhooks: [{ name }],
      ...changes,
      metadata: { name, ...changes.metadata },
      series: (changes.series ?? [{}]).map((series) => ({ type, name, failed: 0, answered: 5, ...series })),
    });
  });
  const distinct = <Item>(itemsOf: (part: Snapshot) => Item[]) => [
    ...new Map(parts.flatMap(itemsOf).map((item) => [JSON.stringify(item), item])).values(),
  ];
  const [reading] = need(parts[0].counters);
  return {
    ...parts[0],
    validating: read(distinct((part) => need(part.validating))),
    crds: read(distinct((part) => need(part.crds))),
    namespaces: distinct((part) => part.namespaces),
    backends: distinct((part) => part.backends),
    readProbes: distinct((part) => part.readProbes),
    events: read(distinct((part) => need(part.events))),
    counters: read([{ ...reading, series: distinct((part) => need(part.counters)[0].series) }]),
  };
}
