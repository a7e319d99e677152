import * as z from 'zod';

export interface Unread {
  status: 'forbidden' | 'failed';
  /** What was asked for, as in "list pods in namespace karpenter". */
  request: string;
  error: string;
}

/** Something asked of a cluster. The type keeps "could not look" apart from "not there". */
export type Source<Value> = { status: 'read'; value: Value } | Unread;

const unreadSchema = z.object({
  status: z.enum(['forbidden', 'failed']),
  request: z.string(),
  error: z.string(),
});

export function sourceSchema<Value>(value: z.ZodType<Value>): z.ZodType<Source<Value>> {
  return z.discriminatedUnion('status', [z.object({ status: z.literal('read'), value }), unreadSchema]);
}

export class UnreadSource extends Error {
  constructor(source: Unread) {
    super(`could not ${source.request} (${source.status})`);
  }
}

/** For what a check cannot do without: if it was not read, the check is recorded as not run. */
export function need<Value>(source: Source<Value>): Value {
  if (source.status !== 'read') throw new UnreadSource(source);
  return source.value;
}

/** For what only adds detail to a verdict reached without it. */
export function ifRead<Value>(source: Source<Value> | undefined): Value | undefined {
  return source?.status === 'read' ? source.value : undefined;
}

export function read<Value>(value: Value): Source<Value> {
  return { status: 'read', value };
}
