import { readdirSync, statSync } from 'node:fs';
import { programPath } from '../lab/host/programs.ts';
import { dist, inTurns, show, timed } from './measure.ts';

/** From starting Node 24 until the handler's module has loaded. */
export async function startUp() {
  const handlers = readdirSync(dist('lambda'));
  const calls = [['--eval', ''], ...handlers.map((name) => [dist(`lambda/${name}/index.mjs`)])];
  const measured = await inTurns(
    21,
    calls.map((args) => () => timed(programPath('node'), args)),
  );

  const [alone, ...loaded] = measured.map(({ seconds }) => Math.round(seconds * 1000));
  show('start-up: Node alone', `${alone} ms`);
  for (const [index, name] of handlers.entries()) {
    const folder = dist(`lambda/${name}`);
    const bytes = readdirSync(folder).reduce((sum, file) => sum + statSync(`${folder}/${file}`).size, 0);
    show(`start-up: ${name}`, `${loaded[index]} ms, ${(bytes / 1e6).toFixed(1)} MB bundle`, {
      text: 'under 300 ms',
      isMet: loaded[index] < 300,
    });
  }
}
