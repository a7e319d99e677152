import type { Suppression } from '../config/alerting.ts';
import { matchesGlob } from '../glob.ts';
import type { Brief, KnownCluster } from '../model/ledger.ts';
import type { SuppressionUse } from '../model/suppression-use.ts';

interface Suppressor {
  /** The reason why a finding is suppressed, if it is. */
  reasonFor: (finding: Brief, cluster: KnownCluster | undefined) => string | undefined;
  /** How each suppression has been used by the calls so far. */
  uses: () => SuppressionUse[];
}

export function suppressor(suppressions: readonly Suppression[], now: Date): Suppressor {
  const tallies = suppressions.map((suppression) => ({
    suppression,
    isExpired: endOf(suppression) <= now.getTime(),
    matches: 0,
  }));
  return {
    reasonFor(finding, cluster) {
      const matching = tallies.filter(({ suppression }) => covers(suppression, finding, cluster));
      for (const tally of matching) tally.matches++;
      return matching.find(({ isExpired }) => !isExpired)?.suppression.reason;
    },
    uses: () =>
      tallies.map(({ suppression, isExpired, matches }) => ({
        ...suppression,
        status: isExpired ? 'expired' : matches > 0 ? 'in-force' : 'unused',
        matches,
      })),
  };
}

/** A date holds through the end of that day, in UTC. */
function endOf({ expires }: Suppression): number {
  return Date.parse(expires) + (expires.includes('T') ? 0 : 24 * 60 * 60 * 1000);
}

function covers(
  suppression: Suppression,
  { rule, resource }: Brief,
  cluster: KnownCluster | undefined,
): boolean {
  const matches = (pattern: string | undefined, names: string[]): boolean =>
    pattern === undefined || names.some((name) => matchesGlob(pattern, name));
  return (
    matches(suppression.rule, [rule]) &&
    matches(suppression.cluster, cluster ? [cluster.name, cluster.id] : []) &&
    matches(suppression.resource, [resource.name, `${resource.kind}/${resource.name}`])
  );
}
