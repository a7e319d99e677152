import { readdirSync, statSync } from 'node:fs';
import { programPath } from '../lab/host/programs.ts';
import { dist, repeated, show, timedNode } from './measure.ts';

/** From starting Node 24 until the handler's module has loaded. */
export async function startUp() {
  for (const name of readdirSync(dist('lambda'))) {
    const bundle = dist(`lambda/${name}/index.mjs`);
    const { seconds } = await repeated(9, () => timedNode([bundle], {}, programPath('node')));
    show(
      `start-up: ${name}`,
      `${(seconds * 1000).toFixed(0)} ms, ${(statSync(bundle).size / 1e6).toFixed(1)} MB file`,
      {
        text: 'under 300 ms',
        isMet: seconds < 0.3,
      },
    );
  }
}
