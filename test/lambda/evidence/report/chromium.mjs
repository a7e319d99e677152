import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const NO_CHROMIUM =
  'Chromium is not on PATH. Install it (apt-get install chromium), or set CHROMIUM to its path.';

/** The system's browser. None is ever downloaded. */
export function findChromium() {
  const { CHROMIUM, PATH = '' } = process.env;
  const onPath = PATH.split(delimiter).flatMap((folder) =>
    ['chromium', 'chromium-browser'].map((name) => join(folder, name)),
  );
  return (CHROMIUM ? [CHROMIUM] : onPath).find((file) => existsSync(file));
}
