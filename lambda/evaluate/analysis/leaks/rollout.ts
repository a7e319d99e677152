import { ifRead } from '../../../model/snapshot/source.ts';
import { containersOf, imageTag } from '../../../products/release.ts';
import { endpointsOf, type CallPath } from '../call-path.ts';

/** A workload names its new release at once, but until a new pod is ready the old ones answer every call. */
export function onlyOldPodsServe(callPath: CallPath | undefined): boolean {
  if (callPath?.backend.endpointSlices.status !== 'read') return false;
  const ready = new Set(endpointsOf(callPath).flatMap(({ name, ready: isReady }) => (isReady ? name : [])));
  const pods = (ifRead(callPath.backend.pods) ?? []).filter(({ metadata }) => ready.has(metadata.name));
  const wanted = (ifRead(callPath.backend.workloads) ?? []).flatMap(containersOf);
  // Admission can rewrite a pod's registry or pin its digest, so only the tags are compared.
  const isOld = ({ name, image }: (typeof wanted)[number]): boolean =>
    imageTag(image) !== undefined &&
    wanted.some((each) => each.name === name && imageTag(each.image) !== imageTag(image));
  return pods.length > 0 && pods.every(({ spec }) => spec.containers.some(isOld));
}
