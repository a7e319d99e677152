import { readConfig } from '../../lambda/config/config.ts';
import { homeRegionOf } from '../../lambda/job/aws-stores.ts';
import { awsPublisher } from '../../lambda/publish/aws-publisher.ts';
import { tryRoutes } from '../../lambda/publish/test-alert.ts';
import { EXIT } from '../exit-codes.ts';
import { print } from '../terminal.ts';

export interface TestAlertOptions {
  config: string;
}

export async function testAlert(options: TestAlertOptions): Promise<void> {
  const config = readConfig(options.config);
  const results = await tryRoutes(config, awsPublisher(config, await homeRegionOf(config)));
  const width = Math.max(...results.map(({ route }) => route.length));
  for (const { route, channel, destination, outcome, error } of results) {
    const detail = [destination, error].filter(Boolean).join(': ');
    print(`${outcome.padEnd(8)}  ${route.padEnd(width)}  ${channel.padEnd(6)}  ${detail}`);
  }
  if (results.some(({ channel, outcome }) => channel === 'email' && outcome === 'accepted'))
    print('SNS mails only the addresses that have confirmed their subscription.');
  if (results.some(({ outcome }) => outcome === 'queued'))
    print("The forwarder posts what is queued. If it does not appear in Slack, read the forwarder's log.");
  if (results.some(({ outcome }) => outcome === 'failed')) process.exitCode = EXIT.failed;
}
