export const METRIC_NAMESPACE = 'EksWebhookAuditor';

/** The job emits these and the stack watches them, so both take the names from here. */
export type MetricName =
  | 'Findings'
  | 'NewCriticalFindings'
  | 'SuppressedFindings'
  | 'ClustersAudited'
  | 'ClustersPartial'
  | 'ClustersUnreachable'
  | 'ClustersLogOnly'
  | 'ScopesUnreachable'
  | 'NotAudited'
  | 'RunCompleted';
