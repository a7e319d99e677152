import type { Report, ReportedCluster, ReportedFinding } from '../model.ts';

/** Finds the open finding that says why a cluster was not fully checked: its own, or its account's or region's. */
export function whyNotChecked({
  findings,
}: Report): (cluster: ReportedCluster) => ReportedFinding | undefined {
  const reasons = findings.filter(
    ({ audit, status, change }) => audit === 'reach' && status === 'open' && change !== 'unverified',
  );
  return ({ id, status, account, region }) => {
    if (status === 'audited' || status === 'retired') return undefined;
    return reasons.find(({ place }) =>
      status === 'unlisted'
        ? place.cluster === undefined && place.account === account && (place.region ?? region) === region
        : place.cluster === id,
    );
  };
}
