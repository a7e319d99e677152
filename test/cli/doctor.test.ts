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
