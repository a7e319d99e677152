import { groupBy } from '../../lists.ts';
import type { Pod } from '../../snapshot/backend.ts';
import { workloadOf } from '../../snapshot/owners.ts';
import { formatLabels } from '../../snapshot/selector.ts';
import { need } from '../../snapshot/source.ts';
import { inWords } from '../../text.ts';
import { imageName } from '../release.ts';
import { sh } from '../shell.ts';
import { endpointsOf, routeOf, targetPortOn, type Route } from './route.ts';
import type { TargetRule } from './target-rule.ts';
import { testimonyOf } from './testimony.ts';

/** Labels that stay the same from one release to the next. */
const IDENTITY_LABELS = [
  'app.kubernetes.io/name',
  'app.kubernetes.io/component',
  'app.kubernetes.io/instance',
  'app',
  'name',
];
/** With one foreign pod in four, this many calls all succeed by chance three times in a thousand. */
const CALLS_THAT_ACQUIT = 20;

interface Served {
  name: string;
  pod: Pod;
  declaresPort: boolean;
  image: string;
}

export const foreignPods: TargetRule = {
  id: 'foreign-pods',
  title: "The selector catches another workload's pods",
  description:
    'Ready endpoints of the Service belong to a workload that runs another image or lacks the port, so a share of the calls goes ' +
    'astray. A canary of the same image passes.',

  check(target, context) {
    const route = routeOf(target, context.snapshot);
    if (!route?.port) return undefined;
    const [own, ...others] = workloadsServed(route);
    const foreign = others.filter(
      ({ declaresPort, image }) => image !== own?.image || (own.declaresPort && !declaresPort),
    );
    if (!own || foreign.length === 0) return undefined;
    const { series } = testimonyOf(target, context);
    if (series?.failed === 0 && series.answered >= CALLS_THAT_ACQUIT) return undefined;

    const selector = formatLabels(route.service.spec.selector);
    const key = IDENTITY_LABELS.find((candidate) => {
      const value = own.pod.metadata.labels[candidate];
      return value !== undefined && foreign.every(({ pod }) => pod.metadata.labels[candidate] !== value);
    });
    const patch = key && JSON.stringify({ spec: { selector: { [key]: own.pod.metadata.labels[key] } } });
    return {
      summary: `Service ${route.name} also selects the pods of ${inWords(foreign.map(({ name }) => name))}.`,
      cause: `The selector of Service ${route.name} (${selector}) is too wide: it sends some of the calls meant for ${own.name} to ${inWords(foreign.map(({ name }) => name))}.`,
      evidence: [own, ...foreign].map(({ name, image, declaresPort }) => ({
        field: `endpoints of ${name}`,
        value: `image ${image}, target port ${declaresPort ? 'declared' : 'not declared'}`,
      })),
      fix: patch
        ? {
            commands: [
              sh`kubectl patch ${`service/${route.reference.name}`} -n ${route.reference.namespace} --type=merge -p ${patch}`,
            ],
          }
        : { advice: `Give the pods of ${own.name} a label of their own, and add it to the selector.` },
    };
  },
};

/** The workloads behind the ready endpoints, with the one that the Service is most likely meant for first. */
function workloadsServed(route: Route): Served[] {
  const ready = new Set(
    endpointsOf(route)
      .filter((endpoint) => endpoint.ready)
      .map(({ name }) => name),
  );
  const pods = need(route.backend.pods).filter(({ metadata }) => ready.has(metadata.name));
  const nameOf = (pod: Pod): string => workloadOf(pod)?.name ?? pod.metadata.name;
  const words = route.reference.name.split('-');
  const likeness = ({ name, declaresPort }: Served): number =>
    Number(declaresPort) * 100 + name.split('-').filter((word) => words.includes(word)).length;

  return groupBy(pods, nameOf)
    .map(([pod]): Served => {
      const port = targetPortOn(pod.spec, route);
      const listener = pod.spec.containers.find(({ ports }) =>
        ports.some(({ containerPort }) => containerPort === port),
      );
      return {
        name: nameOf(pod),
        pod,
        declaresPort: listener !== undefined,
        image: imageName((listener ?? pod.spec.containers[0])?.image ?? ''),
      };
    })
    .sort((a, b) => likeness(b) - likeness(a));
}
