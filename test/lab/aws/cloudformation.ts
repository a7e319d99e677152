import { errorReply, type AwsCall } from './calls.ts';

interface StackOptions {
  account: string;
  region: string;
  name: string;
  outputs: Record<string, string>;
}

const element = (name: string, content: string) => `<${name}>${content}</${name}>`;
const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

/** Answers DescribeStacks for the stacks that a test has added. */
export function createCloudFormation() {
  const stacks: StackOptions[] = [];

  function answer(call: AwsCall) {
    const { StackName } = call.params;
    const stack = stacks.findLast(
      ({ account, region, name }) => account === call.account && region === call.region && name === StackName,
    );
    if (!stack) return errorReply(call, 400, 'ValidationError', `Stack with id ${StackName} does not exist`);
    const outputs = Object.entries(stack.outputs).map(([key, value]) =>
      element('member', element('OutputKey', key) + element('OutputValue', escaped(value))),
    );
    const fields =
      element('StackName', stack.name) +
      element('StackStatus', 'CREATE_COMPLETE') +
      element('Outputs', outputs.join(''));
    const result = element('DescribeStacksResult', element('Stacks', element('member', fields)));
    return {
      status: 200,
      headers: { 'content-type': 'text/xml' },
      body: element('DescribeStacksResponse', result),
    };
  }

  return { addStack: (stack: StackOptions) => void stacks.push(stack), answer };
}
