import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { configSchema } from '../../../lambda/config/config.ts';
import { signatureKey, STATE_KEY } from '../../../lambda/evidence/layout.ts';
import type { Job } from '../../../lambda/job/job.ts';
import { runJob } from '../../../lambda/job/run.ts';
import { createLogger } from '../../../lambda/log.ts';
import { manifestSchema } from '../../../lambda/model/manifest.ts';
import type { Message } from '../../../lambda/model/message.ts';
import type { Snapshot } from '../../../lambda/model/snapshot/snapshot.ts';
import { need, read } from '../../../lambda/model/snapshot/source.ts';
import { stateSchema } from '../../../lambda/model/state.ts';
import { shippedProducts } from '../../../lambda/products/load.ts';
import { sha256 } from '../../../lambda/sha256.ts';
import { folderStore } from '../../../lambda/store/folder-store.ts';
import { requireJson, type Store } from '../../../lambda/store/store.ts';
import { buildSnapshot, NOW } from '../evaluate/build-snapshot.ts';

const PLACE = { account: '111111111111', region: 'us-east-1' };
const TOPIC = 'arn:aws:sns:us-east-1:111111111111:alerts';

export const atHour = (hour: number) => new Date(NOW.getTime() + hour * 3_600_000);

/** A cluster with one broken configuration for each name. */
export function withFaults(...names: string[]): Snapshot {
  const broken = names.flatMap((name) => need(buildSnapshot({ metadata: { name } }).validating));
  return { ...buildSnapshot({ service: null }), validating: read(broken) };
}

/** As in "trigger new billing". */
function eventInWords({ body }: { body: string }) {
  const { action, change, finding } = JSON.parse(body);
  return `${action} ${change} ${finding.resource.name}`;
}

/** A job over one hand-built cluster and a new folder, whose messages are kept and not sent. */
export function stagedJob(parent: string, settings: object = {}) {
  const store = folderStore(join(parent, randomUUID()));
  const cluster = { id: 'prod', name: 'prod', ...PLACE };
  const sent: Message[] = [];
  let readings: Snapshot[] = [];
  const stage = { isPublisherDown: false, timesRead: 0 };
  const job: Job = {
    config: configSchema.parse({ settleSeconds: 0, topicArn: TOPIC, eventsTopicArn: TOPIC, ...settings }),
    store,
    stateStore: store,
    catalogue: shippedProducts(),
    log: createLogger('silent'),
    emitMetrics: () => undefined,
    fleet: {
      discover: async () => ({ members: [{ cluster }], listed: [PLACE], failures: [], excluded: [] }),
      collect: async () => ({ ...readings[Math.min(stage.timesRead++, readings.length - 1)], cluster }),
    },
    async publish(_route, messages) {
      if (stage.isPublisherDown) throw new Error('SNS is down');
      sent.push(...messages);
    },
  };

  /** What the cluster shows at each reading from now on. */
  function show(...snapshots: Snapshot[]) {
    readings = snapshots;
    stage.timesRead = 0;
  }

  function take() {
    const taken = sent.splice(0);
    return {
      mails: taken.filter(({ kind }) => kind === 'digest').map(({ body }) => body),
      events: taken.filter(({ kind }) => kind === 'event').map(eventInWords),
    };
  }

  async function run(hour: number, ...snapshots: Snapshot[]) {
    show(...snapshots);
    const reported = await runJob(job, atHour(hour));
    return { report: reported?.report, ...take() };
  }

  return Object.assign(stage, { job, store, show, take, run });
}

/** Every file's hash, by key. */
export async function contentsOf(store: Store, folder = ''): Promise<Record<string, string>> {
  const contents = {};
  for (const key of (await store.list(folder)).map((name) => folder + name)) {
    if (key.endsWith('/')) Object.assign(contents, await contentsOf(store, key));
    else contents[key] = sha256((await store.get(key))!.body);
  }
  return contents;
}

/** Follows the chain from the state's head, checking every hash. Returns when its runs started, oldest first. */
export async function wholeChain(store: Store) {
  const started: Date[] = [];
  let link = (await requireJson(store, STATE_KEY, stateSchema)).head;
  while (link) {
    const manifest = await requireJson(store, link.key, manifestSchema);
    for (const { key, sha256: hash } of [link, manifest.report, ...manifest.snapshots])
      expect(sha256((await store.get(key))!.body)).toBe(hash);
    if (manifest.signedWith) expect(await store.get(signatureKey(link.key))).toBeDefined();
    started.unshift(new Date(link.startedAt));
    link = manifest.previous;
  }
  return started;
}
