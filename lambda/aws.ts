import { Agent } from 'node:https';

/** The SDK sets no timeout of its own, so one stalled call could use up a whole run. */
export const AWS_CLIENT_OPTIONS = {
  maxAttempts: Number(process.env.AWS_MAX_ATTEMPTS ?? 5),
  requestHandler: {
    connectionTimeout: 5_000,
    requestTimeout: 20_000,
    throwOnRequestTimeout: true,
    // Shared, so that a client for each account does not mean a connection for each account.
    httpsAgent: new Agent({ keepAlive: true, maxSockets: 50 }),
  },
};

export function regionOfArn(arn: string): string | undefined {
  return arn.split(':')[3];
}

/** The region that the SDK's usual settings name, if they name one. */
export async function configuredRegion(client: {
  config: { region: () => Promise<string> };
}): Promise<string | undefined> {
  return client.config.region().catch(() => undefined);
}
