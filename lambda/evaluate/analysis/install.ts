import satisfies from 'semver/functions/satisfies.js';
import type { Evidence } from '../../model/finding.ts';
import type { Workload } from '../../model/snapshot/backend.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { ifRead, need } from '../../model/snapshot/source.ts';
import type { Operator } from '../../products/operator.ts';
import { operatorOfConfiguration, operatorOfCrd } from '../../products/operators.ts';
import type { CallPath } from './call-path.ts';
import { areComparable, chartRelease, containersOf, imageRelease, labelledRelease } from './release.ts';
import { backendOf, fullName, type Target } from './target.ts';

/** A known operator's controller, as it runs. */
export interface Install {
  operator: Operator;
  workload: Workload;
  image: string;
  release: string;
  /** Absent when its environment does not say. */
  webhooksOff: boolean | undefined;
}

/** Undefined where there is no controller, as in EKS Auto Mode, or where its release cannot be told. */
export function installOf(operator: Operator, snapshot: Snapshot, target?: Target): Install | undefined {
  const among = (workloads: Workload[]): Install | undefined =>
    workloads
      .toSorted((a, b) => (b.spec.replicas ?? 1) - (a.spec.replicas ?? 1))
      .map((workload) => asInstall(operator, workload))
      .find(Boolean);
  const service = target?.clientConfig.service;
  const own = service && among(ifRead(backendOf(snapshot, service).workloads) ?? []);
  // A nameOverride changes the label that controllers are listed by, but their Service still leads to them.
  const called = snapshot.backends.flatMap(({ workloads }) => ifRead(workloads) ?? []);
  return own ?? among([...need(snapshot.controllers), ...called]);
}

function asInstall(operator: Operator, workload: Workload): Install | undefined {
  const { metadata } = workload;
  const containers = containersOf(workload);
  const container = containers.find(({ name }) => name === operator.container) ?? containers[0];
  if (!container) return undefined;
  const { image, webhooksOff } = container;
  // Whole names only: an exporter or a dashboard may well have the operator's name in its own.
  const names = [metadata.name, metadata.labels['app.kubernetes.io/name'], chartRelease(metadata)?.chart];
  if (!names.includes(operator.appName) && !image.includes(`/${operator.appName}/${operator.container}`))
    return undefined;

  // The labels come from the chart, so they count only when the tag names no release.
  const [tagged, labelled] = [imageRelease(image), labelledRelease(metadata)];
  const isRetagged = tagged !== undefined && labelled !== undefined && !areComparable(tagged, labelled);
  const release = isRetagged ? labelled : (tagged ?? labelled);
  return release === undefined ? undefined : { operator, workload, image, release, webhooksOff };
}

/** Some charts switch webhooks off only by leaving their port out of the Service. */
export function webhooksAreOff({ webhooksOff }: Install, callPath: CallPath | undefined): boolean {
  if (webhooksOff !== undefined || !callPath) return webhooksOff === true;
  return (
    !callPath.port &&
    !callPath.service.spec.ports.some(
      ({ name, port }) => name.includes('webhook') || [443, 8443].includes(port),
    )
  );
}

/** The API version in which the running release reads and writes a CRD's objects. */
export function versionUsed({ operator, release }: Install, crdName: string): string | undefined {
  const known = operator.crds.find(({ name }) => name === crdName);
  return known?.uses.find(({ releases }) => satisfies(release, releases))?.version;
}

/** The controller of a CRD that asks for conversion, if its release has none. */
export function installWithoutConversion(target: Target, snapshot: Snapshot): Install | undefined {
  const operator = target.type === 'conversion' ? operatorOfCrd(target.metadata.name) : undefined;
  const install = operator && installOf(operator, snapshot, target);
  return install && !satisfies(install.release, install.operator.converts) ? install : undefined;
}

export function isNoLongerShipped(target: Target, snapshot: Snapshot): boolean {
  const known = operatorOfConfiguration(target.metadata.name);
  const install = known && installOf(known.operator, snapshot, target);
  return known !== undefined && install !== undefined && !satisfies(install.release, known.shipped);
}

export function installEvidence({ workload, image }: Install): Evidence {
  return { field: `${workload.kind} ${fullName(workload.metadata)} image`, value: image };
}
