import { readFileSync } from 'node:fs';
import { createProgram } from '../../cli/program.ts';
import { severityBadge } from '../../cli/render/terminal.ts';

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
  const original = process.env;
  afterEach(() => {
    process.stdout.isTTY = isTTY;
    process.env = original;
  });

  test.each([
    ['on a terminal', true, {}, '\u001b[1m\u001b[31mCRITICAL\u001b[39m\u001b[22m'],
    ['in a pipe', false, {}, 'CRITICAL'],
    ['on a terminal with NO_COLOR', true, { NO_COLOR: '1' }, 'CRITICAL'],
    ['on a dumb terminal', true, { TERM: 'dumb' }, 'CRITICAL'],
  ])('%s', (_where, isTerminal, env, badge) => {
    process.stdout.isTTY = isTerminal;
    process.env = { ...original, TERM: 'xterm', NO_COLOR: '', ...env };
    expect(severityBadge('critical')).toBe(badge);
  });
});
