import { App, Stack } from 'aws-cdk-lib';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { Auditor, type RouteProps } from 'eks-webhook-auditor';

const app = new App({ outdir: 'cdk.out' });
const stack = new Stack(app, 'Platform');
const payments: RouteProps = {
  name: 'payments',
  tags: { team: 'payments' },
  topicArn: new Topic(stack, 'Payments').topicArn,
};
new Auditor(stack, 'Auditor', { organization: true, regions: 'all', routes: [payments] });
app.synth();
