import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../lambda/lists.ts';
import { fullName } from '../../lambda/rules/target/target.ts';
import {
  bareBackend,
  type Backend,
  type EndpointSlice,
  type Service,
  type Workload,
} from '../../lambda/snapshot/backend.ts';
import type { Metadata } from '../../lambda/snapshot/metadata.ts';
import { hasLabels } from '../../lambda/snapshot/selector.ts';
import type { Snapshot } from '../../lambda/snapshot/snapshot.ts';
import { ifRead, read, type Source } from '../../lambda/snapshot/source.ts';
import { fateOf } from './fate.ts';
import { isOfThisRelease } from './leftovers.ts';
import type { Manifests } from './manifests.ts';

export const NOT_RECORDED = 'neither the snapshot nor the manifests have it';

type Name = Pick<Backend, 'namespace' | 'name'>;

/** A Service and what stands behind it, once the manifests are applied and their pods have started. */
export function backendAfter(wanted: Name, live: Snapshot, manifests: Manifests): Backend {
  const { namespace } = wanted;
  const before = live.backends.find((backend) => fullName(backend) === fullName(wanted));
  const applied = manifests.services.find(({ metadata }) => fullName(metadata) === fullName(wanted));
  const service = applied ? read(applied) : serviceThatStays(wanted, before, manifests);
  const empty = bareBackend(wanted, service);
  if (service.status !== 'read') return empty;

  const neighbours = manifests.workloads.filter(({ metadata }) => metadata.namespace === namespace);
  const surviving = (ifRead(before?.workloads) ?? []).filter(
    ({ metadata }) => !willBePruned(metadata, manifests.workloads, manifests),
  );
  const workloads = unique([...neighbours, ...surviving], ({ kind, metadata }) => `${kind}/${metadata.name}`);
  if (service.value === null) {
    const lookalikes = unique(
      [
        ...manifests.services,
        ...(ifRead(before?.lookalikes) ?? []).filter(
          ({ metadata }) => !willBePruned(metadata, manifests.services, manifests),
        ),
      ],
      ({ metadata }) => fullName(metadata),
    );
    return { ...empty, workloads: read(workloads), lookalikes: read(lookalikes) };
  }

  const { selector } = service.value.spec;
  const hasSelector = Object.keys(selector).length > 0;
  const selected = workloads.filter(
    ({ spec }) => hasSelector && hasLabels(spec.template.metadata.labels, selector),
  );
  const hadWorkloads = (ifRead(before?.workloads) ?? []).length > 0;
  const isUntouched =
    selected.every((workload) => surviving.includes(workload)) && (selected.length > 0 || !hadWorkloads);
  if (before && !applied && isUntouched) return before;
  // With no workload in sight, the pods may come from elsewhere, such as an Argo Rollout.
  const hasOtherPods =
    !hadWorkloads &&
    (ifRead(before?.pods) ?? []).length > 0 &&
    isDeepStrictEqual(ifRead(before?.service)?.spec.selector, selector);
  const isServedElsewhere = !hasSelector || workloads.length === 0 || hasOtherPods;
  return {
    ...empty,
    workloads: read(selected),
    endpointSlices: read([endpointsAfter(service.value, selected, isServedElsewhere)]),
  };
}

function serviceThatStays(
  wanted: Name,
  before: Backend | undefined,
  manifests: Manifests,
): Source<Service | null> {
  const service = ifRead(before?.service);
  if (service && willBePruned(service.metadata, manifests.services, manifests)) return read(null);
  if (before) return before.service;
  // A stored snapshot knows only the Services that something called. One that this change puts elsewhere is surely the one meant.
  const isElsewhere = manifests.services.some(({ metadata }) =>
    [metadata.name, metadata.labels['app.kubernetes.io/name']].includes(wanted.name),
  );
  return isElsewhere
    ? read(null)
    : {
        status: 'failed',
        request: `find service ${fullName(wanted)}`,
        error: NOT_RECORDED,
      };
}

export function willBePruned(
  metadata: Metadata,
  ofItsKind: { metadata: Metadata }[],
  manifests: Manifests,
): boolean {
  const isStillThere = ofItsKind.some((object) => fullName(object.metadata) === fullName(metadata));
  return !isStillThere && isOfThisRelease(metadata, manifests) && fateOf(metadata).fate === 'pruned';
}

/** Pods are taken to become ready, on every port that they have. */
function endpointsAfter({ spec }: Service, workloads: Workload[], isServedElsewhere: boolean): EndpointSlice {
  const running = workloads.filter((workload) => workload.spec.replicas !== 0);
  const declared = running
    .flatMap((workload) => workload.spec.template.spec.containers)
    .flatMap(({ ports }) => ports);
  const ports = spec.ports.flatMap(({ name, port, targetPort = port }) => {
    const number =
      typeof targetPort === 'number'
        ? targetPort
        : declared.find((each) => each.name === targetPort)?.containerPort;
    return number === undefined && !isServedElsewhere ? [] : { name, port: number };
  });
  return {
    ports,
    endpoints:
      running.length > 0 || isServedElsewhere
        ? [{ addresses: ['after the apply'], conditions: { ready: true } }]
        : [],
  };
}
