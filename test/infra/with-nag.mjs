// Preloaded into the app. Prints what cdk-nag finds in each App, the StackSet's inner one included.
import { App, Stack } from 'aws-cdk-lib';
import { AwsSolutionsChecks } from 'cdk-nag';

const { synth } = App.prototype;
App.prototype.synth = function (options) {
  const assembly = synth.call(this, options);
  const stacks = this.node.children.filter(Stack.isStack).map(({ stackName }) => stackName);
  const { violations } = new AwsSolutionsChecks(this).validateScope(this);
  console.log(JSON.stringify({ stacks, violations }));
  return assembly;
};
