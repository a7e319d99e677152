import { InputError } from '../../lambda/errors.ts';
import { encodingOf } from '../../lambda/input/text-file.ts';

/** Container runtimes split lines at 16 KB, and the longest API server errors are under 100 KB. */
export const MAX_LINE_LENGTH = 4 * 1024 * 1024;

/** Yields the lines of each chunk together. Only the unfinished line is held, so memory does not follow the log's size. */
export async function* linesOf(chunks: AsyncIterable<Buffer>, source: string): AsyncIterable<string[]> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let head = Buffer.alloc(0);
  let unfinished = '';
  let lineNumber = 1;
  for await (const chunk of chunks) {
    // Two bytes tell the encoding, and a pipe may deliver fewer.
    const bytes = decoder ? chunk : (head = Buffer.concat([head, chunk]));
    if (!decoder && bytes.length < 2) continue;
    decoder ??= new TextDecoder(encodingOf(bytes));

    const lines = decoder.decode(bytes, { stream: true }).split(/[\r\n]+/);
    lines[0] = unfinished + (lines[0] ?? '');
    if (lines.some((line) => line.length > MAX_LINE_LENGTH)) {
      throw new InputError(
        `${source}: near line ${lineNumber}: a line is over ${MAX_LINE_LENGTH / 2 ** 20} MiB, so this is not a log`,
      );
    }
    unfinished = lines.pop() ?? '';
    lineNumber += lines.length;
    yield lines;
  }
  yield [unfinished + (decoder ? decoder.decode() : head.toString())];
}
