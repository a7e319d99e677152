import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { InputError } from '../../lambda/errors.ts';
import { isGzip } from '../../lambda/input/text-file.ts';

/** Container runtimes split lines at 16 KB, and the longest API server errors are under 100 KB. */
export const MAX_LINE_LENGTH = 4 * 1024 * 1024;
const HEAD_BYTES = 512;
// eslint-disable-next-line no-control-regex -- Archives and compressed data hold these, and no log begins with them.
const BINARY = /[\x01-\x06]/;
/** A run of zeros is no sign of it: rotation and crashes leave those in sound logs. */
const UNMARKED_UTF16 = /(?:\0[ -~]){8}/;

/** Yields the lines of each chunk together. Only the unfinished line is held, so memory does not follow the log's size. */
export async function* linesOf(input: AsyncIterable<Buffer>, source: string): AsyncIterable<string[]> {
  const { head, chunks } = await peek(input);
  if (isGzip(head)) {
    // An error reaches the reader of the last stream.
    yield* linesOf(
      pipeline(chunks, createGunzip(), () => undefined),
      source,
    );
    return;
  }
  const decoder = new TextDecoder(getBOMEncoding(head) ?? 'utf-8');
  if (BINARY.test(new TextDecoder(decoder.encoding).decode(head)))
    throw new InputError(`${source}: expected text or gzip, found binary data; unpack it first`);

  let unfinished = '';
  let lineNumber = 1;
  const refuse = (why: string): InputError => new InputError(`${source}: near line ${lineNumber}: ${why}`);
  for await (const chunk of chunks) {
    const lines = decoder.decode(chunk, { stream: true }).split(/[\r\n]+/);
    lines[0] = unfinished + (lines[0] ?? '');
    if (lines.some((line) => line.length > MAX_LINE_LENGTH))
      throw refuse(`a line is over ${MAX_LINE_LENGTH / 2 ** 20} MiB, so this is not a log`);
    if (lines.some((line) => UNMARKED_UTF16.test(line)))
      throw refuse('this is UTF-16 with no byte-order mark; save it as UTF-8');
    unfinished = lines.pop() ?? '';
    lineNumber += lines.length;
    yield lines;
  }
  yield [unfinished + decoder.decode()];
}

/** The first bytes, however a pipe divides them, and the whole stream again. */
async function peek(input: AsyncIterable<Buffer>): Promise<{ head: Buffer; chunks: AsyncIterable<Buffer> }> {
  const rest = input[Symbol.asyncIterator]();
  let start = Buffer.alloc(0);
  while (start.length < HEAD_BYTES) {
    const next = await rest.next();
    if (next.done) break;
    start = Buffer.concat([start, next.value]);
  }
  async function* chunks(): AsyncIterable<Buffer> {
    yield start;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return { head: start.subarray(0, HEAD_BYTES), chunks: chunks() };
}
