import type { Resource } from '../../model/finding.ts';
import { crdResource } from '../../model/resources.ts';
import type { Crd } from '../../model/snapshot/crd.ts';
import type { ReadProbe } from '../../model/snapshot/probe.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { need } from '../../model/snapshot/source.ts';
import { readProbeOf } from './target.ts';

export interface CrdSubject {
  resource: Resource;
  crd: Crd;
  /** Absent when the CRD gave no reason to read its objects. */
  probe: ReadProbe | undefined;
}

/** A live CRD, and the manifest that would replace it. */
export interface CrdUpdate {
  resource: Resource;
  live: Crd;
  update: Crd;
}

export function crdSubjects(snapshot: Snapshot): CrdSubject[] {
  return need(snapshot.crds).map((crd) => ({
    resource: crdResource(crd),
    crd,
    probe: readProbeOf(snapshot, crd),
  }));
}
