import type { Workload } from '../../model/snapshot/backend.ts';
import { APP_NAME } from '../../model/snapshot/metadata.ts';
import type { ServiceReference } from '../../model/snapshot/webhook.ts';
import type { Target } from './target.ts';

/** Sharing one of these does not relate two names: aws-node is no part of aws-load-balancer-controller. */
const COMMON_WORDS = new Set(
  'admission amazon aws controller eks k8s kube manager operator server service svc system webhook webhooks'.split(
    ' ',
  ),
);

export function distinctiveWords(name: string): string[] {
  return name.split('-').filter((word) => !COMMON_WORDS.has(word));
}

/** Of a missing Service's neighbours, those that it may have belonged to. */
export function formerWorkloads(
  target: Target,
  reference: ServiceReference,
  neighbours: Workload[],
): Workload[] {
  const words = distinctiveWords(reference.name);
  const apps = [reference.name, target.metadata.labels[APP_NAME]];
  return neighbours.filter(({ metadata }) => {
    const theirs = distinctiveWords(metadata.name);
    // A name made of common words alone could be anything's.
    if (words.length === 0 || theirs.length === 0) return true;
    return apps.includes(metadata.labels[APP_NAME] ?? '') || theirs.some((word) => words.includes(word));
  });
}
