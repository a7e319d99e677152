import { buildFinding } from '../../lambda/evaluate/analysis/build-finding.ts';
import { operatorReleaseUnknown } from '../../lambda/evaluate/rules/operator/release-unknown.ts';
import type { Finding } from '../../lambda/model/finding.ts';
import type { Workload } from '../../lambda/model/snapshot/backend.ts';
import { fullName } from '../../lambda/model/snapshot/metadata.ts';
import type { Snapshot } from '../../lambda/model/snapshot/snapshot.ts';
import { ifRead } from '../../lambda/model/snapshot/source.ts';
import { recognise } from '../../lambda/products/recognise.ts';
import type { Catalogue } from '../../lambda/products/schema.ts';

/** An upgrade from or to a tag such as "latest" cannot be held to its stops, and must not seem to have passed them. */
export function unknownReleases(live: Snapshot, coming: Workload[], catalogue: Catalogue): Finding[] {
  const running = [live.controllers, ...live.backends.map(({ workloads }) => workloads)]
    .flatMap((source) => ifRead(source) ?? [])
    .flatMap((workload) => recognise(catalogue, workload) ?? []);
  return coming.flatMap((workload): Finding[] => {
    const planned = recognise(catalogue, workload);
    if (!planned) return [];
    const { product } = planned;
    const current = running.filter((each) => each.product === product);
    if (!current[0] || (product.stops.length === 0 && !product.minorsAtOnce)) return [];
    const unknown = [[planned], current].find((side) => side.every(({ release }) => release === undefined));
    const image = unknown?.[0]?.container.image;
    if (image === undefined) return [];
    return [
      buildFinding(live.cluster.id, {
        rule: { ...operatorReleaseUnknown, audit: 'operator' },
        resource: { kind: workload.kind, name: fullName(workload.metadata) },
        problem: {
          severity: 'info',
          summary: `The upgrade of ${product.name} was not checked against its required steps.`,
          cause: `Neither the image ${image} nor a label names a release such as 2.4.1.`,
          impact: 'The upgrade may skip a required step.',
          evidence: [{ field: 'image', value: image }],
          fix: {
            commands: [],
            advice: `Read the upgrade notes of ${product.name}.`,
            verify: 'eks-webhook-auditor preflight -f FILE',
            lasting: 'Put the whole release in the tag, or in the label app.kubernetes.io/version.',
          },
        },
      }),
    ];
  });
}
