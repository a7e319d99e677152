import { isAlias, isCollection, isNode, isPair, isScalar } from 'yaml';
import { MIB } from './text-file.ts';
import { MAX_DEPTH, TOO_DEEP, type Refuse } from './yaml-tokens.ts';

/** For each file. Rendered manifests use a handful of aliases, for a few labels. */
const MAX_ALIASES = 10_000;
const MAX_ALIASED_BYTES = 16 * MIB;
/** What a value costs beside its text, so that a bomb of empty ones counts too. */
const NODE_BYTES = 16;

interface Extent {
  bytes: number;
  depth: number;
}

/** Measures what aliases would expand to, without expanding them. The library's own limit ignores size and cycles. */
export function aliasChecker(refuseAt: Refuse): (contents: unknown) => void {
  const anchors = new Map<string, Extent>();
  let aliases = 0;
  let aliasedBytes = 0;

  function measure(node: unknown, level: number): Extent {
    if (isAlias(node)) {
      const refuse = (why: string): Error => refuseAt(node.range?.[0] ?? 0, why);
      const target = anchors.get(node.source);
      if (!target) throw refuse('expected valid YAML (an alias with no finished anchor before it)');
      if (level + target.depth > MAX_DEPTH) throw refuse(TOO_DEEP);
      if (++aliases > MAX_ALIASES) throw refuse(`more than ${MAX_ALIASES} aliases`);
      aliasedBytes += target.bytes;
      if (aliasedBytes > MAX_ALIASED_BYTES)
        throw refuse(`aliases expand to over ${MAX_ALIASED_BYTES / MIB} MiB`);
      return target;
    }
    const anchor = isNode(node) ? node.anchor : undefined;
    if (anchor !== undefined) anchors.delete(anchor);
    const extent = { bytes: NODE_BYTES + (isScalar(node) ? (node.source?.length ?? 0) : 0), depth: 0 };
    for (const item of isCollection(node) ? node.items : []) {
      for (const child of isPair(item) ? [item.key, item.value] : [item]) {
        const { bytes, depth } = measure(child, level + 1);
        extent.bytes += bytes;
        extent.depth = Math.max(extent.depth, depth + 1);
      }
    }
    if (anchor !== undefined) anchors.set(anchor, extent);
    return extent;
  }

  return (contents) => {
    anchors.clear();
    measure(contents, 0);
  };
}
