import type { ClusterFilter, ClusterMatch } from '../config/reach.ts';
import { matchesGlob, matchesTags } from '../glob.ts';

const NOT_INCLUDED = 'it does not match clusters.include';
const EXCLUDED = 'it matches clusters.exclude';

/** Why the configuration leaves a cluster out. While its tags are unknown, only its name can. */
export function whyFilteredOut(
  { include, exclude }: ClusterFilter,
  name: string,
  tags?: Record<string, string>,
): string | undefined {
  if (include && matches(include, name, tags) === false) return NOT_INCLUDED;
  // An `exclude` with no condition would otherwise switch off the whole audit.
  if (exclude && (exclude.names || asksForTags(exclude)) && matches(exclude, name, tags)) return EXCLUDED;
  return undefined;
}

/** Undefined when the answer depends on tags that are unknown. */
function matches(match: ClusterMatch, name: string, tags?: Record<string, string>): boolean | undefined {
  if (match.names && !match.names.some((pattern) => matchesGlob(pattern, name))) return false;
  if (!asksForTags(match)) return true;
  return tags && matchesTags(match.tags ?? {}, tags);
}

function asksForTags({ tags = {} }: ClusterMatch): boolean {
  return Object.keys(tags).length > 0;
}
