import { groupBy } from './lists.ts';

/** Computes once for each object. A snapshot never changes, so what follows from a part of it can be kept with that part. */
export function memoize<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, { value: Value }>();
  return (key) => {
    const entry = known.get(key) ?? { value: compute(key) };
    known.set(key, entry);
    return entry.value;
  };
}

/** Finds a list's items by key, and scans each list only once. */
export function lookupBy<Item>(
  keyOf: (item: Item) => string,
): (items: readonly Item[], key: string) => readonly Item[] {
  const indexOf = memoize(
    (items: readonly Item[]) => new Map(groupBy(items, keyOf).map((same) => [keyOf(same[0]), same])),
  );
  return (items, key) => indexOf(items).get(key) ?? [];
}

/** Reads each key once, comparing keys by value. A failure is kept too, so that a hung read is waited for only once. */
export function remember<Key, Value>(read: (key: Key) => Promise<Value>): (key: Key) => Promise<Value> {
  const known = new Map<string, Promise<Value>>();
  return (key) => {
    const value = known.get(JSON.stringify(key)) ?? read(key);
    known.set(JSON.stringify(key), value);
    return value;
  };
}
