export { startAwsAndCluster } from './aws-and-cluster.ts';
export { startAws, type Aws } from './aws/aws.ts';
export { type AwsCall } from './aws/calls.ts';
export { API_LOGGING_ON, createLogGroup } from './aws/logs.ts';
export { HOME_ACCOUNT } from './aws/sts.ts';
export { caBundle, createCa, createLeaf, daysFromNow } from './certificates.ts';
export { eventually } from './eventually.ts';
export { jsonReply } from './host/http.ts';
export { newLoopbackAddress, refusingEndpoint, startSilentEndpoint } from './host/network.ts';
export { run, runCfnLint, runNode24 } from './host/programs.ts';
export { startCluster, type Cluster, type ClusterOptions } from './kubernetes/cluster.ts';
export { compactingEvery, untilCrdsAreCompacted } from './kubernetes/compaction.ts';
export {
  crd,
  customResource,
  mutatingConfiguration,
  namespace,
  validatingConfiguration,
  type ClientConfig,
  type CrdOptions,
} from './stage/manifests.ts';
export { installOperator, type OperatorOptions } from './stage/operator.ts';
export { startWebhookServer } from './stage/webhook-server.ts';
