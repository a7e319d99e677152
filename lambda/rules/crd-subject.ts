import type { Crd } from '../snapshot/crd.ts';
import type { ReadProbe } from '../snapshot/probe.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { need } from '../snapshot/source.ts';
import type { Resource } from './finding.ts';
import { crdResource, readProbeOf } from './target/target.ts';

export interface CrdSubject {
  resource: Resource;
  crd: Crd;
  /** Absent when the CRD gave no reason to read its objects. */
  probe: ReadProbe | undefined;
}

export function crdSubjects(snapshot: Snapshot): CrdSubject[] {
  return need(snapshot.crds).map((crd) => ({
    resource: crdResource(crd),
    crd,
    probe: readProbeOf(snapshot, crd),
  }));
}
