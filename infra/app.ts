import { App, CfnOutput, Stack } from 'aws-cdk-lib';
import { configSchema, readConfig, type Config } from '../lambda/config/config.ts';
import { InputError } from '../lambda/errors.ts';
import { Auditor } from './auditor.ts';

/** `-c config=FILE` names the configuration. With none, the stack audits its own account and region. */
function configOf(app: App): Config {
  const file: unknown = app.node.tryGetContext('config');
  return typeof file === 'string' ? readConfig(file) : configSchema.parse({});
}

try {
  const app = new App();
  const stack = new Stack(app, 'EksWebhookAuditor', { env: { account: process.env.CDK_DEFAULT_ACCOUNT } });
  const { storage, topics } = new Auditor(stack, 'Auditor', configOf(app));
  new CfnOutput(stack, 'Store', { value: storage.evidence.s3UrlForObject() });
  new CfnOutput(stack, 'TopicArn', { value: topics.alerts.topicArn });
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  process.stderr.write(`${error.message}\n`);
  process.exit(2);
}
