import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { OPERATORS } from '../../products/operators.ts';
import { crdSubjects, type CrdSubject } from './crd-subject.ts';
import { installOf, type Install } from './install.ts';

/** One CRD of a known operator whose controller runs in the cluster. */
export interface OperatorSubject extends CrdSubject {
  install: Install;
  /** Findings about the install as a whole go on this one CRD. */
  isMain: boolean;
  /** The operator's CRDs that the cluster lacks. */
  absent: string[];
}

export function operatorSubjects(snapshot: Snapshot): OperatorSubject[] {
  const crds = crdSubjects(snapshot);
  return OPERATORS.flatMap((operator) => {
    const named = (name: string): CrdSubject[] => crds.filter(({ crd }) => crd.metadata.name === name);
    const names = operator.crds.map(({ name }) => name);
    const present = names.flatMap(named);
    const install = present.length > 0 ? installOf(operator, snapshot) : undefined;
    // A controller that is scaled to zero has been retired, as after a move to EKS Auto Mode.
    if (!install || install.workload.spec.replicas === 0) return [];
    const absent = names.filter((name) => named(name).length === 0);
    return present.map((subject, index) => ({ ...subject, install, absent, isMain: index === 0 }));
  });
}
