import { readdirSync, statSync } from 'node:fs';
import { programPath } from '../lab/host/programs.ts';
import { dist, repeated, show, timed } from './measure.ts';

const milliseconds = async (args: string[]) =>
  (await repeated(21, () => timed(programPath('node'), args))).seconds * 1000;

/** From starting Node 24 until the handler's module has loaded. */
export async function startUp() {
  show('start-up: Node alone', `${(await milliseconds(['--eval', ''])).toFixed(0)} ms`);
  for (const name of readdirSync(dist('lambda'))) {
    const folder = dist(`lambda/${name}`);
    const bytes = readdirSync(folder).reduce((sum, file) => sum + statSync(`${folder}/${file}`).size, 0);
    const time = await milliseconds([`${folder}/index.mjs`]);
    show(`start-up: ${name}`, `${time.toFixed(0)} ms, ${(bytes / 1e6).toFixed(1)} MB bundle`, {
      text: 'under 300 ms',
      isMet: time < 300,
    });
  }
}
