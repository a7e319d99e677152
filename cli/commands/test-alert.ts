import { homeRegionOf } from '../../lambda/config/home-region.ts';
import { readConfig } from '../../lambda/config/read-config.ts';
import { testAlertAnswerSchema, type TestAlertAnswer } from '../../lambda/job/doctor/protocol.ts';
import { tryRoutes } from '../../lambda/job/test-alert.ts';
import { awsPublisher, CHANNELS } from '../../lambda/publish/registry.ts';
import { oneLine } from '../../lambda/text.ts';
import { print } from '../render/terminal.ts';
import { invokeTask, stackOutputs } from '../stored/deployed-stack.ts';
import { EXIT } from '../usage/exit-codes.ts';
import { configOrStack, type HubOptions } from '../usage/options.ts';

export type TestAlertOptions = HubOptions;

export async function testAlert(options: TestAlertOptions): Promise<void> {
  const results = await configOrStack(options, sendFromHere, sendFromStack);
  const width = Math.max(...results.map(({ route }) => route.length));
  const channelWidth = Math.max(6, ...results.map(({ channel }) => channel.length));
  for (const { route, channel, destination, outcome, error } of results) {
    const detail = [destination, error].filter(Boolean).join(': ');
    print(
      `${outcome.padEnd(8)}  ${route.padEnd(width)}  ${channel.padEnd(channelWidth)}  ${oneLine(detail)}`,
    );
  }
  for (const [name, { caveat }] of Object.entries(CHANNELS))
    if (caveat && results.some(({ channel, outcome }) => channel === name && outcome === caveat.outcome))
      print(caveat.text);
  if (results.some(({ outcome }) => outcome === 'failed')) process.exitCode = EXIT.failed;
}

async function sendFromHere(file: string): Promise<TestAlertAnswer> {
  const config = readConfig(file);
  return tryRoutes(config, awsPublisher(config, await homeRegionOf(config)));
}

async function sendFromStack(stack: string): Promise<TestAlertAnswer> {
  const { ReportFunction } = await stackOutputs(stack);
  return invokeTask(ReportFunction, { task: 'test-alert' }, testAlertAnswerSchema);
}
