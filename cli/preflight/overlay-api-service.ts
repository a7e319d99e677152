import { isDeepStrictEqual } from 'node:util';
import { endpointsOf, callPathOf, type CallPath } from '../../lambda/evaluate/analysis/call-path.ts';
import { reachesKubelet } from '../../lambda/evaluate/analysis/kubelet.ts';
import { provenBlockage } from '../../lambda/evaluate/analysis/network/network-cause.ts';
import type { ApiService } from '../../lambda/model/snapshot/api-service.ts';
import type { Snapshot } from '../../lambda/model/snapshot/snapshot.ts';
import { ifRead } from '../../lambda/model/snapshot/source.ts';
import { backendNamed } from './lookup.ts';

/** The API server's Available condition, as far as the objects decide it. It stands where nothing behind it changes. */
export function withAvailability(apiService: ApiService, live: Snapshot, future: Snapshot): ApiService {
  const { service } = apiService.spec;
  const backend = service && backendNamed(future, service);
  if (backend?.service.status !== 'read' || backend.endpointSlices.status !== 'read') return apiService;
  if (apiService.status.conditions.length > 0 && backend === backendNamed(live, backend)) return apiService;
  const reason = whyUnavailable(
    callPathOf({ clientConfig: { service: service ?? undefined } }, future),
    future,
  );
  const verdict = reason === undefined ? { status: 'True' } : { status: 'False', reason };
  const conditions = [{ type: 'Available', ...verdict, message: 'predicted from the manifests' }];
  return { ...apiService, status: { conditions } };
}

export function apiServiceAfter(applied: ApiService, live: ApiService | undefined): ApiService {
  const isSameTarget = live && isDeepStrictEqual(live.spec.service, applied.spec.service);
  const { service, caBundle = '', insecureSkipTLSVerify } = applied.spec;
  // As for a webhook, a controller is taken to inject a CA that the manifest leaves out.
  const spec = caBundle === '' && insecureSkipTLSVerify !== true ? { service } : applied.spec;
  return { ...applied, spec, status: isSameTarget ? live.status : { conditions: [] } };
}

function whyUnavailable(callPath: CallPath | undefined, future: Snapshot): string | undefined {
  if (!callPath) return 'ServiceNotFound';
  if (callPath.service.spec.type === 'ExternalName') return undefined;
  if (!callPath.port) return 'ServicePortError';
  if (!endpointsOf(callPath).some(({ ready }) => ready)) return 'MissingEndpoints';
  const blockage = provenBlockage(callPath, future);
  if (blockage && !('notTested' in blockage)) return 'FailedDiscoveryCheck';
  return reachesKubelet(callPath, ifRead(callPath.backend.pods) ?? []) && 'FailedDiscoveryCheck';
}
