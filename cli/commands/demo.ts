import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { configSchema } from '../../lambda/config/config.ts';
import { runIdAt } from '../../lambda/evidence/layout.ts';
import { buildReport } from '../../lambda/evidence/report/build.ts';
import { renderHtml } from '../../lambda/evidence/report/html/page.ts';
import { runJob } from '../../lambda/job/run.ts';
import { createLogger } from '../../lambda/log.ts';
import type { Message } from '../../lambda/model/message.ts';
import { shippedProducts } from '../../lambda/products/load.ts';
import { TOOL_NAME } from '../../lambda/version.ts';
import { freshStore } from '../demo/fresh-store.ts';
import { MINUTES_APART, sampleRuns } from '../demo/sample-fleet.ts';
import { renderDrift } from '../render/drift.ts';
import { print } from '../render/terminal.ts';

export async function demo(options: { store?: string }): Promise<void> {
  const [first, second] = sampleRuns();
  const store = await freshStore(
    options.store ?? (await mkdtemp(join(tmpdir(), `${TOOL_NAME}-demo-`))),
    [first, second].map(({ startedAt }) => runIdAt(startedAt)),
  );
  const job = {
    config: configSchema.parse({ name: 'sample-fleet', settleSeconds: 0, scheduleMinutes: MINUTES_APART }),
    catalogue: shippedProducts(),
    store,
    stateStore: store,
    publish: printAsMail,
    emitMetrics: () => undefined,
    log: createLogger('error'),
  };

  print(
    'This is a sample fleet: snapshots recorded from real API servers in the test lab, judged by the real rules.',
  );
  print('Nothing is sent and no cluster is contacted. Each alert is shown as it would be mailed.');
  heading('Run 1: everything is new');
  await runJob({ ...job, fleet: first.fleet }, first.startedAt);
  heading(`Run 2, ${MINUTES_APART} minutes later: only what changed is mailed`);
  await runJob({ ...job, fleet: second.fleet }, second.startedAt);

  const report = await buildReport(job, { kind: 'latest' }, second.startedAt, { checks: {} });
  heading('Drift between the two runs');
  print(renderDrift(report));
  await writeFile(store.locate('report.html'), renderHtml(report));
  print(`\nEvidence:    ${store.locate('')}\nHTML report: ${store.locate('report.html')}`);
}

function heading(text: string): void {
  print(`\n${`== ${text} `.padEnd(80, '=')}\n`);
}

function printAsMail(_route: unknown, messages: Message[]): Promise<void> {
  for (const { subject = '', body } of messages) print(`Subject: ${subject}\n\n${body}`);
  return Promise.resolve();
}
