import { renderExamination } from '../../cli/render/examination.ts';
import { showProgress } from '../../cli/doctor/progress.ts';

function drawn(isTTY: boolean) {
  const writes: string[] = [];
  const progress = showProgress({ isTTY, write: (text) => writes.push(text) });
  progress.begin(4);
  progress.advance(2);
  progress.clear();
  return writes;
}

test('a terminal sees progress, which is then erased', () => {
  expect(drawn(true).slice(-2)).toEqual([expect.stringContaining('2 of 4 checked'), '\r\u001b[K']);
});

test('a pipe sees none', () => {
  expect(drawn(false)).toEqual([]);
});

test('a cluster that is watched by its log alone is shown as neither passed nor failed', () => {
  const failure = { step: 'connect' as const, cause: 'It is private.', errors: [], commands: [] };
  const checkups = [
    { kind: 'cluster' as const, id: 'logged', failure, logOnly: true },
    { kind: 'cluster' as const, id: 'silent', failure, hints: ['The log is off.'] },
  ];
  const text = renderExamination({ checkups, unchecked: [], excluded: 0 });
  expect(text).toMatch(/^LOG .*\n +Where +logged\n\nFAIL .*\n +Where +silent\n +Hint +The log is off/);
  expect(text).toMatch(/0 of 2 clusters passed. 1 cluster is watched by log alone.$/);
});
