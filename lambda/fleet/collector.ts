import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import type { AwsCredentialIdentity } from '@smithy/types';
import { AWS_CLIENT_OPTIONS } from '../aws.ts';
import type { CollectorConfig } from '../config/reach.ts';
import { parseStored } from '../evidence/store.ts';
import { matchesTags } from '../glob.ts';
import type { Cluster } from '../snapshot/cluster.ts';
import { snapshotSchema, type Snapshot } from '../snapshot/snapshot.ts';
import { truncate } from '../text.ts';
import {
  COLLECTOR_FUNCTION_PREFIX,
  collectorAnswerSchema,
  type CollectorRequest,
} from './collector-protocol.ts';

/** For a cold start, and for the answer to travel back. */
const OVERHEAD_MS = 8_000;

/** The first collector that serves a cluster. What `serves` leaves out is the collector's own account and region. */
export function collectorFor(
  collectors: readonly CollectorConfig[],
  cluster: Cluster,
): CollectorConfig | undefined {
  return collectors.find(({ account, region, serves }) => {
    const { accounts = [account], regions = [region], tags = {} } = serves ?? {};
    return (
      accounts.includes(cluster.account ?? '') &&
      regions.includes(cluster.region ?? '') &&
      matchesTags(tags, cluster.tags)
    );
  });
}

/** `credentials` are the member role's in the collector's account. */
export async function askCollector(
  collector: CollectorConfig,
  credentials: AwsCredentialIdentity,
  request: CollectorRequest,
): Promise<Snapshot> {
  const allowedMs = request.timeoutMs + OVERHEAD_MS;
  const lambda = new LambdaClient({
    ...AWS_CLIENT_OPTIONS,
    requestHandler: { ...AWS_CLIENT_OPTIONS.requestHandler, requestTimeout: allowedMs },
    region: collector.region,
    credentials,
  });
  const FunctionName = COLLECTOR_FUNCTION_PREFIX + collector.name;
  const { Payload, FunctionError } = await lambda.send(
    new InvokeCommand({ FunctionName, Payload: JSON.stringify(request) }),
    {
      abortSignal: AbortSignal.timeout(allowedMs),
    },
  );
  const answer = Buffer.from(Payload ?? []).toString();
  if (FunctionError !== undefined) throw new Error(`${FunctionName} failed: ${truncate(answer, 300)}`);
  const packed = Buffer.from(collectorAnswerSchema.parse(JSON.parse(answer)).snapshot, 'base64');
  // A collector runs in another team's account, so it has no say in which cluster this is.
  return { ...parseStored(packed, snapshotSchema, FunctionName), cluster: request.cluster };
}
