export interface Progress {
  /** Says how many things there are to check. */
  begin: (total: number) => void;
  advance: (count: number) => void;
  clear: () => void;
}

const BAR_WIDTH = 24;
const ERASE_LINE = '\r\u001b[K';

/** One line, redrawn in place. A pipe or a log gets nothing. */
export function showProgress(stream: { isTTY?: boolean; write: (text: string) => unknown }): Progress {
  let total = 0;
  let done = 0;
  const draw = (text: string): void => {
    if (stream.isTTY) stream.write(ERASE_LINE + text);
  };
  const advance = (count: number): void => {
    done += count;
    const bar = '#'.repeat(Math.floor((BAR_WIDTH * done) / Math.max(total, 1)));
    draw(`[${bar.padEnd(BAR_WIDTH)}] ${done} of ${total} checked`);
  };
  draw('Finding the clusters');
  return {
    begin(count) {
      total = count;
      advance(0);
    },
    advance,
    clear() {
      draw('');
    },
  };
}
