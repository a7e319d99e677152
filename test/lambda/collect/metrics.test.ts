import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import type { Client } from '../../../lambda/collect/kubernetes/client.ts';
import { parseSamples, readCounters, totalsOf } from '../../../lambda/collect/kubernetes/metrics.ts';

/** Lines of a lab API server's /metrics. */
const captured = (release: string) => readFileSync(new URL(`metrics-${release}.txt`, import.meta.url));
const parse = (text: string | Buffer) => parseSamples(Readable.from([Buffer.from(text)]));
const answering =
  (text: string | Buffer): Client =>
  (_request, consume) =>
    consume(Readable.from([Buffer.from(text)]));

test.each([
  { release: '1.34', processStartSeconds: 1798177019.31, failedConversions: 87 },
  { release: '1.30', processStartSeconds: 1798177057.81, failedConversions: 76 },
])('reads the counters of $release', async ({ release, processStartSeconds, failedConversions }) => {
  const reading = await readCounters(answering(captured(release)));
  expect(reading.processStartSeconds).toBe(processStartSeconds);
  expect(
    Object.fromEntries(reading.series.map(({ type, name, ...counts }) => [`${type} ${name}`, counts])),
  ).toEqual({
    // Three failed open and one closed.
    'mutating s4-open.lab.test': { failed: 4, answered: 0, meanSeconds: expect.any(Number) },
    // Denials.
    'validating s14-validating.lab.test': { failed: 0, answered: 13, meanSeconds: expect.any(Number) },
    'validating s15-validating.lab.test': { failed: 1, answered: 0, meanSeconds: expect.any(Number) },
    'validating s16-validating.lab.test': { failed: 1, answered: 11, meanSeconds: expect.any(Number) },
    'mutating s24-mutating.lab.test': { failed: 4, answered: 0, conditionErrors: 4 },
    'conversion widgets.crd.s26.lab.test': { failed: failedConversions, answered: 4 },
    'decode widgets.crd.s26.lab.test': { failed: 1, answered: 0 },
  });
});

test('any chunking gives the same samples, even inside a character', async () => {
  const awkward = 'apiserver_admission_webhook_fail_open_count{name="é\\"}\\\\ 𝒳",type="admit"} 1e+06';
  const text = Buffer.concat([captured('1.34'), Buffer.from(awkward)]);
  const whole = await parse(text);
  expect(whole.at(-1)).toMatchObject({ labels: { name: 'é"}\\ 𝒳' }, value: 1_000_000 });

  const sizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 400 })), {
    minLength: 1,
  });
  await fc.assert(
    fc.asyncProperty(sizes, async (cycle) => {
      const chunks: Buffer[] = [];
      for (let at = 0; at < text.length; at += chunks[chunks.length - 1].length)
        chunks.push(text.subarray(at, at + cycle[chunks.length % cycle.length]));
      expect(await parseSamples(Readable.from(chunks))).toEqual(whole);
    }),
    { seed: 1, numRuns: 100, examples: [[[1]]] },
  );
});

test.each([
  [
    "a policy's matchCondition",
    'apiserver_admission_match_condition_evaluation_errors_total{kind="policy",name="a.b.c",type="validate"} 9',
  ],
  ['a longer name', 'apiserver_admission_webhook_fail_open_count_v2{name="a.b.c",type="admit"} 9'],
  ['a value that is no number', 'apiserver_admission_webhook_fail_open_count{name="a.b.c",type="admit"} NaN'],
])('leaves out %s', async (_name, line) => expect(totalsOf(await parse(line))).toEqual([]));

test('a page that is not /metrics is an error, and not an absence of failures', () =>
  expect(readCounters(answering('<html>Sign in</html>'))).rejects.toThrow('process_start_time_seconds'));
