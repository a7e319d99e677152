import { closest } from 'fastest-levenshtein';
import * as z from 'zod';
// Through `z.core`, every locale would be bundled.
import { toDotPath } from 'zod/v4/core';
import { InputError } from '../errors.ts';
import { truncate } from '../text.ts';

const TYPE_NAMES: Record<string, string> = {
  array: 'a list',
  object: 'a mapping of keys',
  record: 'a mapping of keys',
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
};

/** An object that refuses a key it does not know, and suggests the nearest one that it does. */
export function strictObject<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) => {
      if (issue.code !== 'unrecognized_keys') return undefined;
      const [key = ''] = issue.keys;
      return `unknown key "${key}"; did you mean "${closest(key.toLowerCase(), Object.keys(shape))}"?`;
    },
  });
}

/**
 * Checks outside data. The error is one line with the file, the key and what was expected.
 * `showValues` is off for files that hold credentials.
 */
export function validate<Value>(
  schema: z.ZodType<Value>,
  data: unknown,
  file: string,
  { showValues = true } = {},
): Value {
  const result = schema.safeParse(data, { reportInput: true, error: expectation });
  if (result.success) return result.data;

  // A misspelt key also makes the right one look missing, so it is the better thing to say.
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const key = toDotPath(issue?.path ?? []);
  const got =
    issue?.code === 'unrecognized_keys' || issue?.code === 'custom'
      ? ''
      : `, got ${describe(issue?.input, showValues)}`;
  throw new InputError(`${file}: ${key && `${key}: `}${issue?.message ?? 'invalid'}${got}`);
}

function expectation(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return `expected ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `expected ${issue.values.map(String).join(' or ')}`;
    case 'too_small':
      return `expected at least ${String(issue.minimum)}${unitOf(issue.origin)}`;
    case 'too_big':
      return `expected at most ${String(issue.maximum)}${unitOf(issue.origin)}`;
    default:
      return undefined;
  }
}

function unitOf(origin: string): string {
  return { array: ' in the list', string: ' characters' }[origin] ?? '';
}

function describe(value: unknown, showValue: boolean): string {
  if (value === undefined || value === null) return 'nothing';
  if (Array.isArray(value)) return value.length === 0 ? 'an empty list' : 'a list';
  if (typeof value === 'object' || !showValue) return TYPE_NAMES[typeof value] ?? typeof value;
  return typeof value === 'number' ? String(value) : truncate(JSON.stringify(value), 60);
}
