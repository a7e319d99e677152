import type { Workload } from '../../snapshot/backend.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { ifRead, need } from '../../snapshot/source.ts';
import type { Evidence } from '../finding.ts';
import { containersOf, imageRelease, labelledRelease } from '../release.ts';
import { backendOf, fullName, type Target } from '../target/target.ts';
import type { Operator } from './operator.ts';

/** A known operator's controller, as it runs. */
export interface Install {
  operator: Operator;
  workload: Workload;
  image: string;
  release: string;
  webhooksOff: boolean;
}

/** Undefined where there is no controller, as in EKS Auto Mode, or where its release cannot be told. */
export function installOf(operator: Operator, snapshot: Snapshot, target?: Target): Install | undefined {
  const service = target?.clientConfig.service;
  // Behind the Service first: a nameOverride changes the label that controllers are found by.
  const behind = service ? (ifRead(backendOf(snapshot, service).workloads) ?? []) : [];
  const found = behind.map((workload) => asInstall(operator, workload)).find(Boolean);
  if (found) return found;
  return need(snapshot.controllers)
    .filter(({ metadata }) => metadata.labels['app.kubernetes.io/name'] === operator.appName)
    .toSorted((a, b) => (b.spec.replicas ?? 1) - (a.spec.replicas ?? 1))
    .map((workload) => asInstall(operator, workload))
    .find(Boolean);
}

function asInstall(operator: Operator, workload: Workload): Install | undefined {
  const { name, labels } = workload.metadata;
  if (
    ![name, labels['app.kubernetes.io/name'], labels['helm.sh/chart']].some((text) =>
      text?.includes(operator.appName),
    )
  )
    return undefined;
  const containers = containersOf(workload);
  const container = containers.find((candidate) => candidate.name === operator.container) ?? containers[0];
  // The labels come from the chart, so they count only when the image is pinned by digest alone.
  const release = container && (imageRelease(container.image) ?? labelledRelease(workload.metadata));
  if (!container || release === undefined) return undefined;
  return { operator, workload, image: container.image, release, webhooksOff: container.webhooksOff === true };
}

export function installEvidence({ workload, image }: Install): Evidence {
  return { field: `${workload.kind} ${fullName(workload.metadata)} image`, value: image };
}
