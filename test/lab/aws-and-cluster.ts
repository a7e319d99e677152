import { startAws } from './aws/aws.ts';
import { startCluster } from './kubernetes/cluster.ts';

/** Starts the two side by side. If one fails to start, the other is stopped. */
export async function startAwsAndCluster() {
  const starting = [startAws(), startCluster()] as const;
  try {
    return await Promise.all(starting);
  } catch (error) {
    await Promise.allSettled(starting.map(async (started) => (await started).stop()));
    throw error;
  }
}
