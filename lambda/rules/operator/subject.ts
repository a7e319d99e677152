import type { Snapshot } from '../../snapshot/snapshot.ts';
import { crdSubjects, type CrdSubject } from '../crd-subject.ts';
import { installOf, type Install } from './install.ts';
import type { OperatorCrd } from './operator.ts';
import { OPERATORS } from './operators.ts';

/** One CRD of a known operator whose controller runs in the cluster. */
export interface OperatorSubject extends CrdSubject {
  install: Install;
  known: OperatorCrd;
  /** Findings about the install as a whole go on this one CRD. */
  isMain: boolean;
}

export function operatorSubjects(snapshot: Snapshot): OperatorSubject[] {
  const crds = crdSubjects(snapshot);
  return OPERATORS.flatMap((operator) => {
    const named = (name: string): CrdSubject[] => crds.filter(({ crd }) => crd.metadata.name === name);
    const present = operator.crds.flatMap((known) =>
      named(known.name).map((subject) => ({ ...subject, known })),
    );
    const install = present.length > 0 ? installOf(operator, snapshot) : undefined;
    return install ? present.map((subject, index) => ({ ...subject, install, isMain: index === 0 })) : [];
  });
}
