import type { Resource } from '../../model/finding.ts';
import { sha256 } from '../../sha256.ts';

export function findingId(clusterId: string, rule: string, resource: Resource): string {
  const identity = JSON.stringify([clusterId, rule, resource.kind, resource.name]);
  return sha256(identity).slice(0, 20);
}
