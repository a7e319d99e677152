import type { Pod } from '../../model/snapshot/backend.ts';
import { endpointsOf, type Route } from './call-path.ts';

/** Those of `pods` that the API server may dial. */
export function readyPodsOf(route: Route, pods: Pod[]): Pod[] {
  const names = new Set(endpointsOf(route).flatMap(({ name, ready }) => (ready ? name : [])));
  return pods.filter(({ metadata }) => names.has(metadata.name));
}
