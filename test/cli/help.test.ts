import { readFileSync } from 'node:fs';
import { createProgram } from '../../cli/program.ts';
import { severityBadge } from '../../cli/terminal.ts';

const program = createProgram();

test.each(program.commands.map((command) => [command.name(), command] as const))(
  '%s has help with an example',
  (name, command) => {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help).toMatch(new RegExp(`Examples:\\n.*eks-webhook-auditor ${name}`));
  },
);

test("--version is the package's", () => {
  expect(program.version()).toBe(JSON.parse(readFileSync('package.json', 'utf8')).version);
});

describe('colour', () => {
  const { isTTY } = process.stdout;
  afterEach(() => {
    process.stdout.isTTY = isTTY;
    delete process.env.NO_COLOR;
  });

  test.each([
    ['in a pipe', false, ''],
    ['on a terminal with NO_COLOR', true, '1'],
  ])('is left out %s', (_where, isTerminal, noColour) => {
    process.stdout.isTTY = isTerminal;
    process.env.NO_COLOR = noColour;
    expect(severityBadge('critical')).toBe('CRITICAL');
  });
});
