/** A part of a message that can be cut to its first `shown` findings. */
export interface Section<Part> {
  size: number;
  render: (shown: number) => Part;
}

interface Fitted<Part> {
  parts: Part[];
  /** How many findings did not fit. */
  leftOut: number;
}

/**
 * Fills `room` in order. If not everything fits, a section may take only half of what is left, so that
 * one fault on the whole fleet cannot crowd out the next.
 */
export function fit<Part>(
  sections: Section<Part>[],
  room: number,
  costOf: (part: Part) => number,
): Fitted<Part> {
  const whole = sections.map(({ size, render }) => render(size));
  if (whole.reduce((sum, part) => sum + costOf(part), 0) <= room) return { parts: whole, leftOut: 0 };

  const fitted: Fitted<Part> = { parts: [], leftOut: 0 };
  let left = room;
  sections.forEach(({ size, render }, index) => {
    const costAt = (shown: number): number => costOf(render(shown));
    const share = index === sections.length - 1 ? left : left / 2;
    const shown = costAt(1) > left ? 0 : mostThat(size, (count) => costAt(count) <= share);
    fitted.leftOut += size - shown;
    if (shown === 0) return;
    fitted.parts.push(render(shown));
    left -= costAt(shown);
  });
  return fitted;
}

/** The largest count up to `size` that fits, or else 1. */
function mostThat(size: number, fits: (count: number) => boolean): number {
  let [low, high] = [1, size];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
