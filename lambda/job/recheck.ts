import { InputError } from '../errors.ts';
import { matchesGlob } from '../glob.ts';
import type { Discovery } from '../model/fleet.ts';
import type { KnownCluster, Ledger } from '../model/ledger.ts';
import type { Recheck } from '../model/recheck.ts';

/** The known clusters with these names or ARNs. Each pattern must match one. */
export function clustersMatching(patterns: string[], { clusters }: Ledger): KnownCluster[] {
  const matches = (pattern: string, { id, name }: KnownCluster): boolean =>
    matchesGlob(pattern, name) || matchesGlob(pattern, id);
  const unmatched = patterns.find((pattern) => !clusters.some((known) => matches(pattern, known)));
  if (unmatched !== undefined) throw new InputError(`no stored cluster matches "${unmatched}"`);
  return clusters.filter((known) => patterns.some((pattern) => matches(pattern, known)));
}

/** The wanted clusters that are there, and why each of the others is not. */
export function narrowTo(
  wanted: KnownCluster[],
  { members, failures }: Discovery,
): Pick<Discovery, 'members'> & Pick<Recheck, 'missed'> {
  const wantedIds = new Set(wanted.map(({ id }) => id));
  const listedIds = new Set(members.map(({ cluster }) => cluster.id));
  const whyUnlisted = ({ account, region }: KnownCluster): string =>
    failures.find((failure) => failure.account === account && (failure.region ?? region) === region)?.error ??
    'it was not listed: it may have been deleted or excluded';
  return {
    members: members.filter(({ cluster }) => wantedIds.has(cluster.id)),
    missed: wanted
      .filter(({ id }) => !listedIds.has(id))
      .map((known) => ({ cluster: known.id, reason: whyUnlisted(known) })),
  };
}
