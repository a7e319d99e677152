import { unique } from '../../lists.ts';
import { knownCrds, matchesAny } from '../../products/lookup.ts';
import type { Product } from '../../products/schema.ts';
import { crdSubjects, type CrdSubject } from './crd-subject.ts';
import { installOf, listedInstalls, revisionOf, type Install, type Known } from './install.ts';

/** One CRD of a known add-on that runs in the cluster or, if its file names no CRD, its workload. */
export interface OperatorSubject extends Pick<CrdSubject, 'resource'>, Partial<Omit<CrdSubject, 'resource'>> {
  install: Install;
  /** Findings about the install as a whole go on this one subject. */
  isMain: boolean;
  /** The add-on's CRDs that the cluster lacks. */
  absent: string[];
}

export function operatorSubjects(known: Known): OperatorSubject[] {
  const { snapshot, catalogue } = known;
  const crds = crdSubjects(snapshot).filter(({ resource }) => knownCrds(catalogue, resource.name).length > 0);
  return catalogue.flatMap((product): OperatorSubject[] => {
    if (product.crds.length === 0)
      return sideBySide(product, known).map((install) => ({
        resource: install.resource,
        install,
        absent: [],
        isMain: true,
      }));
    const names = product.crds.flatMap(({ name }) => name);
    const named = (name: string): CrdSubject[] =>
      crds.filter(({ resource }) => matchesAny([name], resource.name));
    const present = unique(names.flatMap(named), ({ resource }) => resource.name);
    const main = present.length > 0 ? installOf(product, known) : undefined;
    // A controller that is scaled to zero has been retired, as after a move to EKS Auto Mode.
    if (!main || main.replicas === 0) return [];
    const absent = unique(names).filter((name) => !name.includes('*') && named(name).length === 0);
    return (product.revisionLabel === undefined ? [main] : sideBySide(product, known)).flatMap((install) =>
      present.map((subject, index) => ({ ...subject, install, absent, isMain: index === 0 })),
    );
  });
}

/** One workload for each install of the add-on. */
function sideBySide(product: Product, known: Known): Install[] {
  return unique(
    listedInstalls(known).filter((install) => install.product === product && install.replicas > 0),
    installKey,
  );
}

/** The same for every workload of one install. */
export function installKey({ product, metadata }: Install): string {
  const instance = metadata.labels['app.kubernetes.io/instance'];
  return [metadata.namespace, instance, revisionOf(product, metadata)].join('/');
}
