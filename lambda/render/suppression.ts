import type { SuppressionUse } from '../model/suppression-use.ts';

export function describeSuppression({
  rule,
  cluster,
  resource,
}: Pick<SuppressionUse, 'rule' | 'cluster' | 'resource'>): string {
  return Object.entries({ rule, cluster, resource })
    .flatMap(([key, value]) => (value === undefined ? [] : `${key} ${value}`))
    .join(', ');
}
