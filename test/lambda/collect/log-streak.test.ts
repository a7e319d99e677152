import { tally } from '../../../lambda/collect/logs/tally.ts';
import type { LogReading } from '../../../lambda/model/snapshot/control-plane-log.ts';

const call = {
  type: 'admission',
  name: 'a.example.com',
  failedOpen: false,
  kind: 'timeout',
  error: 'timeout',
} as const;

test.each([
  ['one rollout', [[0, 0.1, 1, 2.9]], 1],
  ['two rollouts', [[0, 1, 15, 16]], 2],
  [
    'rollouts all through a day',
    [
      [0, 1],
      [120, 121],
      [240, 241],
    ],
    1,
  ],
  ['a steady failure', [[0, 1, 2, 3, 4, 5, 6]], 3],
  ['a caller that backs off', [[0], [17], [34]], 3],
  [
    'lines that overlapping windows read twice',
    [
      [0, 4],
      [0, 4],
      [4, 5],
    ],
    2,
  ],
])('the bursts of %s', (_, readings, bursts) => {
  let last: LogReading | undefined;
  for (const minutes of readings) {
    const lines = minutes.map((minute) => ({ call, marker: '', at: minute * 60_000 }));
    last = tally({ from: lines[0].at, to: lines.at(-1)!.at }, { lines, cutShort: false }, last);
  }
  expect(last?.failures[0].streak.bursts).toBe(bursts);
});
