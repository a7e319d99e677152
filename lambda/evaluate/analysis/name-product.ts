import { lookupBy } from '../../memoize.ts';
import type { Finding, Resource } from '../../model/finding.ts';
import { ifRead } from '../../model/snapshot/source.ts';
import { productOfCrd } from '../../products/lookup.ts';
import { recognise } from '../../products/recognise.ts';
import { installOf, listedInstalls, productOf, type Known } from './install.ts';
import { listedTargets, workloadsBehind, type Target } from './target.ts';

const keyOf = ({ kind, name }: Resource): string => `${kind} ${name}`;
const targetsOn = lookupBy(({ resource }: Target) => keyOf(resource));

/** Adds the add-on that the finding's resource belongs to, if the catalogue knows it. */
export function withProduct(finding: Finding, known: Known): Finding {
  const product = finding.product ?? ownerOf(finding.resource, known);
  return product ? { ...finding, product } : finding;
}

function ownerOf(resource: Resource, known: Known): Finding['product'] {
  const { snapshot, catalogue } = known;
  const [target] = targetsOn(listedTargets(snapshot), keyOf(resource));
  const named = target
    ? productOf(target, catalogue)
    : resource.kind === 'CustomResourceDefinition' && productOfCrd(catalogue, resource.name);
  if (named) {
    const install = snapshot.controllers.status === 'read' ? installOf(named, known, target) : undefined;
    return { name: named.name, ...(install && { release: install.release }) };
  }
  const apiService =
    resource.kind === 'APIService'
      ? ifRead(snapshot.apiServices)?.find(({ metadata }) => metadata.name === resource.name)
      : undefined;
  const behind = workloadsBehind(snapshot, target?.clientConfig.service ?? apiService?.spec.service);
  const found =
    behind.map((workload) => recognise(catalogue, workload)).find(Boolean) ??
    listedInstalls(known).find((install) => keyOf(install.resource) === keyOf(resource));
  return (
    found && { name: found.product.name, ...(found.release !== undefined && { release: found.release }) }
  );
}
