import { readdirSync, statSync } from 'node:fs';
import { programPath } from '../lab/host/programs.ts';
import { dist, median, show, timed } from './measure.ts';

const ROUNDS = 21;

/** From starting Node 24 until the handler's module has loaded. */
export async function startUp() {
  const handlers = readdirSync(dist('lambda'));
  const calls = [['--eval', ''], ...handlers.map((name) => [dist(`lambda/${name}/index.mjs`)])];
  const times = calls.map(() => []);
  // In turns, so that a busy moment on the machine does not fall on one handler.
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, args] of calls.entries())
      times[index].push((await timed(programPath('node'), args)).seconds * 1000);
  }

  const [alone, ...loaded] = times.map(median);
  show('start-up: Node alone', `${alone.toFixed(0)} ms`);
  for (const [index, name] of handlers.entries()) {
    const folder = dist(`lambda/${name}`);
    const bytes = readdirSync(folder).reduce((sum, file) => sum + statSync(`${folder}/${file}`).size, 0);
    show(`start-up: ${name}`, `${loaded[index].toFixed(0)} ms, ${(bytes / 1e6).toFixed(1)} MB bundle`, {
      text: 'under 300 ms',
      isMet: loaded[index] < 300,
    });
  }
}
