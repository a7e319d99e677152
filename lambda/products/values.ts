import coerce from 'semver/functions/coerce.js';
import validRange from 'semver/ranges/valid.js';
import * as z from 'zod';
import { strictObject } from '../input/validate.ts';

export const text = z.string().min(1);

/** YAML reads a bare 2.40 as the number 2.4, and nothing can tell afterwards which was meant. */
const quoted = z.string({
  error: ({ input }) =>
    typeof input === 'number' ? 'put it in quotes, since YAML reads a bare 2.40 as 2.4' : undefined,
});

export const release = quoted.regex(/^v?\d+\.\d+(\.\d+)?$/, 'expected a release such as "2.4" or "2.4.1"');

export const releases = quoted
  .min(1)
  .refine(
    (range) => validRange(range) !== null && (range === '*' || coerce(range) !== null),
    'expected releases such as "2.4", "2.4 - 2.7" or ">=2.4.1 <3.0.0"',
  );

export const kubernetesVersion = quoted.regex(/^1\.\d+$/, 'expected a Kubernetes version such as "1.34"');

export const labels = z.record(text, z.string());

export const oneOrMore = z
  .union([text, z.array(text).min(1)], { error: 'expected text or a list' })
  .transform((value) => [value].flat());

/** With a tag it would match nothing, and with a host no mirror, and either in silence. */
export const images = oneOrMore.refine(
  (paths) => paths.every((path) => !/[:@\s]|^\/|\/$|^[^/]*\.[^/]*\//.test(path)),
  'expected the end of a path, such as ledger/operator, with no registry host, tag or digest',
);

export const source = text.optional().describe('Where this is written down, as a URL.');

/** Something that is true of an add-on, with its source. */
export function fact<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<Shape & { source: typeof source }, z.core.$strict> {
  return strictObject({ ...shape, source });
}

export function list<Item extends z.ZodType>(item: Item): z.ZodDefault<z.ZodArray<Item>> {
  return z.array(item).default([]);
}
