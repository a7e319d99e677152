import { search } from '../../../lambda/collect/logs/search.ts';
import { tally } from '../../../lambda/collect/logs/tally.ts';
import { isOutage, logEvidence } from '../../../lambda/evaluate/analysis/logged-failures.ts';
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

test.each([
  [2.9, false],
  [12, true],
  [60, true],
])('%s minutes of 20 failures a second are an outage: %s', async (minutes, expected) => {
  const window = { from: 0, to: 60 * 60_000 };
  const filterPage = async ({ filterPattern = '', limit = 0, endTime = window.to }) => {
    if (filterPattern.includes('-"flood"')) return {};
    const events = Array.from({ length: limit }, (_, age) => endTime - age * 50)
      .filter((timestamp) => timestamp >= window.to - minutes * 60_000)
      .map((timestamp) => ({ timestamp, eventId: String(timestamp) }));
    return { events, nextToken: events.length === limit ? 'more' : undefined };
  };
  const format = { phrase: 'failing', parse: () => ({ call, marker: 'flood' }) };
  const { failures } = tally(window, await search(filterPage, format, window.from), undefined);
  expect(failures.map(isOutage)).toEqual([expected]);
});

test('the evidence gives the first time and the last five, each once, across overlapping windows', () => {
  let last: LogReading | undefined;
  for (const minutes of [
    [1, 2, 3, 4, 5],
    [4, 5, 6, 7],
  ]) {
    const lines = minutes.map((minute) => ({ call, marker: '', at: minute * 60_000 }));
    last = tally({ from: lines[0].at, to: lines.at(-1)!.at }, { lines, cutShort: false }, last);
  }
  expect(logEvidence(last!.failures[0]).field.match(/(?<=T00:0)\d/g)).toEqual([...'176543']);
});
