import { execFileSync } from 'node:child_process';
import { sh } from '../../../lambda/model/shell.ts';

const WORDS = [
  '',
  'a b',
  "it's",
  '"',
  '$(echo x)',
  '`echo x`',
  '$HOME',
  'a; echo x',
  'a\nb',
  '*',
  '~',
  '{a,b}',
  '\\',
  '#',
  'é',
];

test.each(['sh', 'bash'])('every value reaches a command in %s as one unchanged word', (shell) => {
  const script = WORDS.map((word) => sh`printf '%s\\0' ${word} end`).join('\n');
  const printed = execFileSync(shell, ['-c', script], { encoding: 'utf8' });
  expect(printed.split('\0').slice(0, -1)).toEqual(WORDS.flatMap((word) => [word, 'end']));
});

test('plain names stay unquoted', () => {
  expect(sh`kubectl get ${'crd/a.example.com'} -l ${'app=x'} ${443}`).toBe(
    'kubectl get crd/a.example.com -l app=x 443',
  );
});
