import fc from 'fast-check';
import { parseBundle } from '../../../lambda/evaluate/analysis/ca-bundle.ts';
import { selects } from '../../../lambda/model/snapshot/selector.ts';
import { createCa } from '../../lab/certificates.ts';

const SEEDED = { seed: 20_260_601, numRuns: 300 };

describe('a label selector', () => {
  // Few words, so that keys and values collide. Some are names on Object.prototype.
  const key = fc.constantFrom('app', 'team', 'constructor', 'toString');
  const value = fc.constantFrom('', 'a', 'b');
  const values = fc.array(value, { minLength: 1, maxLength: 3 });
  const labels = fc.dictionary(key, value, { noNullPrototype: true });
  const expression = fc.record({
    key,
    values,
    operator: fc.constantFrom('In', 'NotIn', 'Exists', 'DoesNotExist'),
  });
  const of = (...matchExpressions: { key: string; operator: string; values: string[] }[]) => ({
    matchLabels: {},
    matchExpressions,
  });

  test('finds a key or a value only where the labels have it, and negates exactly', () => {
    fc.assert(
      fc.property(labels, key, values, (given, name, listed) => {
        const found = new Map(Object.entries(given)).get(name);
        const isIn = listed.some((each) => each === found);
        const verdicts = ['Exists', 'DoesNotExist', 'In', 'NotIn'].map((operator) =>
          selects(of({ key: name, operator, values: listed }), given),
        );
        expect(verdicts).toEqual([found !== undefined, found === undefined, isIn, !isIn]);
      }),
      SEEDED,
    );
  });

  test('is the conjunction of its terms, with matchLabels short for In', () => {
    fc.assert(
      fc.property(
        labels,
        labels,
        fc.array(expression, { maxLength: 3 }),
        (given, matchLabels, matchExpressions) => {
          const spelledOut = Object.entries(matchLabels).map(([name, one]) => ({
            key: name,
            operator: 'In',
            values: [one],
          }));
          expect(selects({ matchLabels, matchExpressions }, given)).toBe(
            [...spelledOut, ...matchExpressions].every((term) => selects(of(term), given)),
          );
        },
      ),
      SEEDED,
    );
  });
});

const cas = await Promise.all(['a', 'b', 'c'].map((commonName) => createCa({ commonName })));

describe('parseBundle', () => {
  const block = (type: string, body: string) => `-----BEGIN ${type}-----\n${body}\n-----END ${type}-----`;
  const good = fc.constantFrom(...cas).map(({ cert }) => ({ text: cert.trim(), isGood: true }));
  const bad = fc
    .oneof(
      fc.string(),
      fc.base64String().map((body) => block('CERTIFICATE', body)),
      fc.constant(cas[0].cert.trim().replaceAll('CERTIFICATE', 'PRIVATE KEY')),
      fc.nat(cas[0].cert.trim().length - 1).map((length) => cas[0].cert.slice(0, length)),
    )
    .map((text) => ({ text, isGood: false }));
  const encode = (text: string) => Buffer.from(text).toString('base64');

  test('finds every whole certificate, in order, among text, keys and damaged blocks', () => {
    fc.assert(
      fc.property(fc.array(fc.oneof(good, bad)), fc.constantFrom('\n', '\r\n'), (parts, lineEnd) => {
        const bundle = parts
          .map(({ text }) => text)
          .join('\n')
          .replaceAll('\n', lineEnd);
        expect(parseBundle(encode(bundle)).map(({ x509 }) => x509.toString().trim())).toEqual(
          parts.filter(({ isGood }) => isGood).map(({ text }) => text),
        );
      }),
      SEEDED,
    );
  });

  test('finds nothing in arbitrary input, and never throws', () => {
    fc.assert(
      fc.property(fc.oneof(fc.base64String(), fc.string({ unit: 'binary' })), (input) => {
        expect(parseBundle(input)).toEqual([]);
      }),
      SEEDED,
    );
  });
});
