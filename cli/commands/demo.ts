import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { configSchema } from '../../lambda/config/config.ts';
import { folderStore } from '../../lambda/evidence/folder-store.ts';
import { runJob } from '../../lambda/job/run.ts';
import { createLogger } from '../../lambda/log.ts';
import type { Message } from '../../lambda/publish/message.ts';
import { TOOL_NAME } from '../../lambda/version.ts';
import { sampleFleet } from '../demo/sample-fleet.ts';
import { print } from '../terminal.ts';

export async function demo(options: { store?: string }): Promise<void> {
  print(
    'This is a sample fleet: snapshots recorded from real API servers in the test lab, judged by the real rules.',
  );
  print('Nothing is sent and no cluster is contacted. The alert, as it would be mailed:\n');
  const store = folderStore(options.store ?? (await mkdtemp(join(tmpdir(), `${TOOL_NAME}-demo-`))));
  await runJob(
    {
      config: configSchema.parse({ settleSeconds: 0 }),
      store,
      stateStore: store,
      fleet: sampleFleet(),
      publish: printAsMail,
      emitMetrics: () => undefined,
      log: createLogger('error'),
    },
    new Date(),
  );
}

function printAsMail(_route: unknown, messages: Message[]): Promise<void> {
  for (const { subject = '', body } of messages) print(`Subject: ${subject}\n\n${body}`);
  return Promise.resolve();
}
