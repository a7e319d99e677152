import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { programPath } from '../lab/host/programs.ts';
import { dist, inTurns, show, timed } from './measure.ts';

const BUILD = "process.version + (process.features.cached_builtins ? '' : ', no code cache')";

/** On the lab's Node 24 and on this Node, since a build with no cache of its own modules compiles them at each start. */
export async function startUp() {
  for (const node of [programPath('node'), process.execPath]) await startUpOn(node);
}

/** From starting Node until the handler's module has loaded. */
async function startUpOn(node: string) {
  const handlers = readdirSync(dist('lambda'));
  const calls = [['--eval', ''], ...handlers.map((name) => [dist(`lambda/${name}/index.mjs`)])];
  const measured = await inTurns(
    21,
    calls.map((args) => () => timed(node, args)),
  );

  const [alone, ...loaded] = measured.map(({ seconds }) => Math.round(seconds * 1000));
  const build = execFileSync(node, ['--print', BUILD], { encoding: 'utf8' }).trim();
  show(`start-up: Node alone (${build})`, `${alone} ms`);
  for (const [index, name] of handlers.entries()) {
    const folder = dist(`lambda/${name}`);
    const bytes = readdirSync(folder).reduce((sum, file) => sum + statSync(`${folder}/${file}`).size, 0);
    show(`  ${name}`, `${loaded[index]} ms, ${(bytes / 1e6).toFixed(1)} MB bundle`, {
      text: 'under 300 ms',
      isMet: loaded[index] < 300,
    });
  }
}
