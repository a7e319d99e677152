import { parse } from 'yaml';
import { scratchFolder } from '../cli/scratch-folder.ts';
import { synthesise } from '../infra/synthesise.ts';
import { codeBlocks } from './code-blocks.ts';

const { path } = scratchFolder();
const [config] = codeBlocks('deploy.md', 'yaml');
const commands = codeBlocks('deploy.md', 'sh')[0].replaceAll('\\\n', '').trim().split(/\n|&&/);

test('level 1 takes at most five commands and a configuration under 20 lines', () => {
  expect(commands.length).toBeLessThanOrEqual(5);
  expect(config.split('\n').length).toBeLessThan(20);
});

test('its configuration synthesises the stacks that the commands deploy, with their parameters', async () => {
  const { stacks } = await synthesise(path, parse(config));
  const deployments = commands.filter((command) => command.includes('cdk deploy'));
  expect(deployments).toHaveLength(2);
  for (const command of deployments) {
    const { template } = stacks[/deploy (\S+)/.exec(command)![1]];
    const needed = Object.keys(template.Parameters).filter((name) => name !== 'BootstrapVersion');
    expect((command.match(/(?<=--parameters )\w+/g) ?? []).sort()).toEqual(needed.sort());
    expect(JSON.stringify(template)).toContain('logs:FilterLogEvents');
  }
});
