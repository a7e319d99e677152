import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { STATE_KEY } from '../../../lambda/evidence/layout.ts';
import { auditBatch } from '../../../lambda/job/audit-batch.ts';
import { discover } from '../../../lambda/job/discover.ts';
import { workKeys } from '../../../lambda/job/records.ts';
import { report } from '../../../lambda/job/report.ts';
import type { Discovery } from '../../../lambda/model/fleet.ts';
import type { Snapshot } from '../../../lambda/model/snapshot/snapshot.ts';
import { stateSchema } from '../../../lambda/model/state.ts';
import { requireJson } from '../../../lambda/store/store.ts';
import { scratchFolder } from '../../cli/scratch-folder.ts';
import { buildSnapshot } from '../evaluate/build-snapshot.ts';
import { atHour, stagedJob, wholeChain, withFaults } from './staged-job.ts';

const PLACE = { account: '111111111111', region: 'us-east-1' };
const { path } = scratchFolder();
let staged: ReturnType<typeof stagedJob>;
/** The fleet as it is now, by cluster. */
let world: Record<string, Snapshot>;
let listing: Partial<Discovery>;

const member = (name: string, tags?: Record<string, string>) => ({
  cluster: { id: name, name, ...PLACE, tags },
});
const withPolicy = (failurePolicy: string) => buildSnapshot({ webhooks: [{ failurePolicy }] });
/** Times are kept to the millisecond. */
const tick = () => sleep(2);
const knownClusters = async () => (await requireJson(staged.store, STATE_KEY, stateSchema)).ledger.clusters;

/** Lists the fleet, and leaves the other two stages to the caller. */
async function start(hour: number) {
  await tick();
  const { runId, batchKeys } = await discover(staged.job, atHour(hour));
  const run = {
    runId,
    batchKeys,
    async read() {
      await tick();
      for (const key of batchKeys) await auditBatch(staged.job, key);
      return run;
    },
    commit: async () => ({ report: (await report(staged.job, runId))!.report, ...staged.take() }),
  };
  return run;
}

const read = async (hour: number) => (await start(hour)).read();
const whole = async (hour: number) => (await read(hour)).commit();

async function begin(fleet: typeof world) {
  [staged, world, listing] = [stagedJob(path), fleet, {}];
  staged.job.fleet = {
    discover: async () => ({
      members: Object.keys(world).map((name) => member(name)),
      listed: [PLACE],
      failures: [],
      excluded: [],
      ...listing,
    }),
    collect: async ({ cluster }) => ({ ...world[cluster.id], cluster }),
  };
  await whole(1);
}

describe('the run that commits last, with the older view,', () => {
  const FAILED = { members: [], listed: [], failures: [{ ...PLACE, code: 'Throttled', error: 'slow down' }] };
  const healthy = { prod: withFaults() };
  const broken = { prod: withFaults('fault') };

  test.each([
    ['does not resolve a fault that came since', healthy, {}, broken, {}, ['trigger new fault']],
    ['does not reopen a fault that ended since', broken, {}, healthy, {}, ['resolve resolved fault']],
    ['does not retire a cluster that came since', {}, {}, broken, {}, ['trigger new fault']],
    ['does not bring back a cluster that left since', broken, {}, {}, {}, ['resolve retired fault']],
    ['does not report a listing that worked since', healthy, FAILED, healthy, {}, []],
  ])('%s', async (_, before, listedBefore, after, listedAfter, events) => {
    await begin(before);
    listing = listedBefore;
    const stale = await read(3);
    [world, listing] = [after, listedAfter];
    expect((await whole(2)).events).toEqual(events);
    const known = await knownClusters();

    expect(await stale.commit()).toMatchObject({
      mails: [],
      events: [],
      report: { superseded: { listing: true } },
    });
    expect(await knownClusters()).toEqual(known);
    expect(await whole(4)).toMatchObject({ mails: [], events: [] });
    expect(await wholeChain(staged.store)).toEqual([1, 2, 3, 4].map(atHour));
  });

  test('does not resolve a listing that failed since, but counts for the clusters that only it read', async () => {
    await begin(healthy);
    world = broken;
    const stale = await read(3);
    listing = FAILED;
    expect((await whole(2)).events).toEqual([expect.stringMatching(/^trigger new 111111111111/)]);
    expect((await stale.commit()).events).toEqual(['trigger new fault']);
  });

  test('still counts for the clusters that it read later', async () => {
    await begin({ a: withFaults(), b: withFaults() });
    const [first, second] = [await start(2), await start(3)];
    // With one reading at a time, the other run fits between the two.
    const inTurn = pLimit(1);
    // Either cluster can be the first to ask for its turn.
    const order: string[] = [];
    const collect = (member, ...rest) => {
      order.push(member.cluster.id);
      return staged.job.fleet.collect(member, ...rest);
    };
    const between = async (task) => {
      if (order.length === 1) {
        await tick();
        world[order[0]] = withFaults('seen-by-first');
        expect((await (await first.read()).commit()).events).toEqual(['trigger new seen-by-first']);
        world[order[0] === 'a' ? 'b' : 'a'] = withFaults('seen-by-second');
      }
      return task();
    };
    await auditBatch({ ...staged.job, fleet: { collect } }, second.batchKeys[0], {
      inTurn: Object.assign((task) => inTurn(() => between(task)), inTurn),
    });
    expect(await second.commit()).toMatchObject({
      events: ['trigger new seen-by-second'],
      report: { superseded: { listing: false, clusters: [order[0]] } },
    });
  });

  test('does not count a slow reading as newer because it ended later', async () => {
    await begin(healthy);
    const [quick, slow] = [await start(2), await start(3)];
    const collect = async ({ cluster }) => {
      await tick();
      world = broken;
      await (await quick.read()).commit();
      return { ...healthy.prod, cluster };
    };
    await auditBatch({ ...staged.job, fleet: { collect } }, slow.batchKeys[0]);
    expect((await slow.commit()).events).toEqual([]);
  });

  test('does not count a retried batch as newer, since it judges its first reading', async () => {
    await begin(healthy);
    const [first, retried] = [await start(2), await read(3)];
    world = broken;
    await (await first.read()).commit();
    await staged.store.remove(workKeys.batchResult(retried.batchKeys[0]));
    expect((await (await retried.read()).commit()).events).toEqual([]);
  });

  test('does not call a cluster unaudited that the other run has just read', async () => {
    await begin(healthy);
    const [first, crashed] = [await start(2), await start(3)];
    await (await first.read()).commit();
    expect((await crashed.commit()).events).toEqual([]);
  });

  test('does not put back old tags, though its reading is the newer', async () => {
    await begin(healthy);
    listing = { members: [member('prod', { team: 'old' })] };
    const stale = await start(3);
    listing = { members: [member('prod', { team: 'new' })] };
    await whole(2);
    world = broken;
    expect((await (await stale.read()).commit()).events).toEqual(['trigger new fault']);
    expect(await knownClusters()).toMatchObject([{ tags: { team: 'new' } }]);
  });
});

describe('a change of configuration that two runs straddle', () => {
  const changesIn = ({ report: { configurationChanges }, events }) => [
    ...configurationChanges.map(({ detail }) => detail),
    ...events.filter((event) => event.startsWith('inform')).map(() => 'weakened'),
  ];

  beforeEach(() => begin({ prod: withPolicy('Fail') }));

  test.each([
    ['is recorded once if both see it', 'Ignore', 'Ignore', ['from Fail to Ignore', 'weakened'], []],
    ['is recorded as undone', 'Ignore', 'Fail', ['from Fail to Ignore', 'weakened'], ['from Ignore to Fail']],
    [
      'is recorded by the second if only it sees it',
      'Fail',
      'Ignore',
      [],
      ['from Fail to Ignore', 'weakened'],
    ],
  ])('%s', async (_, seenFirst, seenSecond, ofFirst, ofSecond) => {
    world = { prod: withPolicy(seenFirst) };
    const first = await read(2);
    world = { prod: withPolicy(seenSecond) };
    const second = await read(3);
    expect(changesIn(await first.commit())).toEqual(ofFirst);
    expect(changesIn(await second.commit())).toEqual(ofSecond);
    expect(changesIn(await whole(4))).toEqual([]);
  });

  test('is not repeated by the next run, whose last snapshot is the newer reading', async () => {
    const stale = await read(3);
    world = { prod: withPolicy('Ignore') };
    expect(changesIn(await whole(2))).toEqual(['from Fail to Ignore', 'weakened']);
    expect(changesIn(await stale.commit())).toEqual([]);
    expect(changesIn(await whole(4))).toEqual([]);
  });
});
