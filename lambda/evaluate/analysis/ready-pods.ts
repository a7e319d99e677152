import type { Pod } from '../../model/snapshot/backend.ts';
import { endpointsOf, type CallPath } from './call-path.ts';

/** Those of `pods` that the API server may dial. */
export function readyPodsOf(callPath: CallPath, pods: Pod[]): Pod[] {
  const names = new Set(endpointsOf(callPath).flatMap(({ name, ready }) => (ready ? name : [])));
  return pods.filter(({ metadata }) => names.has(metadata.name));
}
