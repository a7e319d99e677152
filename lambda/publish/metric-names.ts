export const METRIC_NAMESPACE = 'EksWebhookAuditor';
