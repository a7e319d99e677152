import { appendFileSync, mkdtempSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { largeFleet, storedFleet } from '../lambda/evidence/report/stored-fleet.ts';
import { cost, dist, show, timedNode } from './measure.ts';

const FAULT = 'failed calling webhook "policy.example.com": no endpoints available for service "policy"';
const RUN_INTERVAL_MS = 15 * 60_000;

/** The commands that stream their input, each at two sizes, to show that memory does not follow it. */
export async function largeInputs() {
  const folder = mkdtempSync(join(process.env.LAB_SCRATCH!, 'inputs-'));
  await explainLogs(join(folder, 'controller.log'));
  await explainLongLines(join(folder, 'line.log'));
  await reportRanges(folder);
}

async function explainLogs(file: string) {
  const lines = Array.from({ length: 1_000 }, (_, index) =>
    JSON.stringify({
      level: index % 10 === 0 ? 'ERROR' : 'INFO',
      time: new Date(index * 1_000).toISOString(),
      logger: 'controller',
      message: index % 10 === 0 ? FAULT : `reconciled object ${index}`,
    }),
  );
  for (const megabytes of [20, 200]) {
    do appendFileSync(file, `${lines.join('\n')}\n`);
    while (statSync(file).size < megabytes * 1e6);
    const measured = await timedNode([dist('cli/main.js'), 'explain', file], { exitCode: 1 });
    show(`explain: ${megabytes} MB of log`, cost(measured));
  }
}

/** Each of these could make a careless pattern backtrack. */
async function explainLongLines(file: string) {
  for (const unit of ['\\', 'no service port ', 'a-', '\u001b[;', 'admission webhook "a" ']) {
    writeFileSync(file, `${FAULT}\nerror calling webhook ${unit.repeat(2 ** 19 / unit.length)}.\n`);
    const measured = await timedNode([dist('cli/main.js'), 'explain', file], { exitCode: 1 });
    const target = { text: 'under 3 s', isMet: measured.seconds < 3 };
    show(`explain: 512 KB of ${JSON.stringify(unit)}`, cost(measured), target);
  }
}

async function reportRanges(folder: string) {
  const fleet = storedFleet(join(folder, 'store'));
  const clusters = largeFleet(1_000);
  const output = join(folder, 'report.html');
  let stored = 0;
  for (const runs of [96, 384]) {
    for (; stored < runs; stored++)
      await fleet.run(new Date(Date.parse('2026-01-01') + stored * RUN_INTERVAL_MS).toISOString(), clusters);
    const range = ['--from', '2026-01-01', '--to', '2026-01-04'];
    const report = [dist('cli/main.js'), 'report', '--store', fleet.folder, ...range, '--output', output];
    const measured = await timedNode(['--max-old-space-size=64', ...report]);
    show(`report: ${runs} runs of 1,000 clusters`, cost(measured));
  }
}
