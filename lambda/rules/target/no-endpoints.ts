import { endpointsOf, routeOf } from './route.ts';
import type { TargetRule } from './target-rule.ts';
import { whyNotReady } from './why-not-ready.ts';

export const noEndpoints: TargetRule = {
  id: 'no-endpoints',
  title: 'Nothing is ready behind the port',
  description:
    'The Service has no ready endpoint for the port that is called; one is enough to pass. The finding says why: ' +
    'scaled to zero, a crash loop, an image that cannot be pulled, no node to run on, pods that cannot be created, ' +
    'a selector that matches nothing, or a named target port that the pods lack.',

  check(target, { snapshot }) {
    const route = routeOf(target, snapshot);
    // A missing port and an ExternalName Service have rules of their own.
    if (!route?.port || route.service.spec.type === 'ExternalName') return undefined;
    const endpoints = endpointsOf(route);
    if (endpoints.some(({ ready }) => ready)) return undefined;

    const { cause, evidence, fix } = whyNotReady(route);
    return {
      summary: `Service ${route.name} has no ready endpoint for port ${route.port.port}.`,
      cause,
      evidence: [
        {
          field: `EndpointSlices of ${route.name}`,
          value: endpoints.length === 0 ? 'no endpoints' : `0 of ${endpoints.length} ready`,
        },
        ...evidence,
      ],
      fix: { lasting: 'Run two or more replicas on separate nodes, with a PodDisruptionBudget.', ...fix },
    };
  },
};
