import { unique } from '../../lists.ts';
import { isLive } from '../../model/snapshot/live-pod.ts';
import { ifRead } from '../../model/snapshot/source.ts';
import { matchesAny } from '../../products/lookup.ts';
import { inWords } from '../../text.ts';
import type { CallPath } from './call-path.ts';
import { listedInstalls, revisionOf, type Known } from './install.ts';
import type { Fault } from './target-rule.ts';

/** For a Service that has outlived its revision's workload, while another revision runs. */
export function removedRevision(
  { name, reference, service, backend }: CallPath,
  known: Known,
): Omit<Fault, 'summary'> | undefined {
  const isEmpty = ifRead(backend.workloads)?.length === 0 && ifRead(backend.pods)?.some(isLive) === false;
  if (!isEmpty || Object.keys(service.spec.selector).length === 0) return undefined;
  const product = known.catalogue.find(({ components }) =>
    components.some(({ services }) => matchesAny(services, reference.name)),
  );
  const revision = product && revisionOf(product, service.metadata);
  if (!product || revision === undefined) return undefined;
  const running = unique(
    listedInstalls(known)
      .filter((install) => install.product === product && install.replicas > 0)
      .flatMap(({ metadata }) => revisionOf(product, metadata) ?? []),
  );
  if (running.length === 0 || running.includes(revision)) return undefined;
  const others = inWords(running);
  return {
    cause: `Service ${name} has outlived revision ${revision} of ${product.name}, whose workload is gone. What still runs is ${others}.`,
    evidence: [{ field: `revisions of ${product.name} that run`, value: others }],
    fix: {
      advice: `If ${revision} was retired, move what still uses it to ${others}: repoint a default or a tag at that revision's Service, or relabel the namespaces and then remove the old revision's own configurations. Otherwise reinstall ${revision}. Do not widen the selector: the other pods' certificate need not cover this name.`,
      lasting: "Retire a revision with the add-on's own uninstall, after its defaults and tags have moved.",
    },
  };
}
