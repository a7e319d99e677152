import { STATE_KEY } from '../../../lambda/evidence/layout.ts';
import { unreachableSnapshot } from '../../../lambda/model/snapshot/snapshot.ts';
import { stateSchema } from '../../../lambda/model/state.ts';
import { nextOutbox, trimEvents } from '../../../lambda/publish/outbox.ts';
import { requireJson } from '../../../lambda/store/store.ts';
import { scratchFolder } from '../../cli/scratch-folder.ts';
import { buildSnapshot, NOW } from '../evaluate/build-snapshot.ts';
import { closed, digest, raised, route, RUN, times } from '../publish/build-digest.ts';
import { atHour, stagedJob, withFaults } from './staged-job.ts';

const { path } = scratchFolder();
const SILENCE = { mails: [], events: [] };
let staged: ReturnType<typeof stagedJob>;

beforeEach(() => {
  staged = stagedJob(path);
});

const outbox = async () => (await requireJson(staged.store, STATE_KEY, stateSchema)).outbox;

/** One failed run an hour from hour 2, each with its snapshot. */
async function whileDown(...snapshots) {
  staged.isPublisherDown = true;
  for (const [index, snapshot] of snapshots.entries())
    await expect(staged.run(index + 2, snapshot)).rejects.toThrow('SNS is down');
  staged.isPublisherDown = false;
}

describe('a route that was down', () => {
  test('gets one mail for 30 runs, with what began, what ended and what came and went', async () => {
    await staged.run(1, withFaults('known', 'fixed'));
    await whileDown(
      withFaults('known', 'lasting', 'brief'),
      ...times(29, (i) => withFaults('known', 'lasting', ...(i % 2 === 0 ? ['flapping'] : []))),
    );
    expect(await outbox()).toHaveLength(7);

    const now = withFaults('known', 'lasting', 'flapping');
    const { mails, events } = await staged.run(32, now);
    expect(mails).toHaveLength(1);
    const [open, ended] = mails[0].split('RESOLVED');
    expect(open).toMatch(/^2 critical, 2 resolved\. .* Still open from earlier runs: 1\./);
    expect(open).toContain(`covers 31 runs since ${atHour(2).toISOString()}`);
    expect(open).toContain('ended and came back 14 times');
    const named = (text) =>
      ['known', 'fixed', 'lasting', 'brief', 'flapping'].filter((name) =>
        text.includes(`Configuration ${name}`),
      );
    expect([named(open), named(ended)]).toEqual([
      ['lasting', 'flapping'],
      ['fixed', 'brief'],
    ]);
    expect(events).toEqual([
      'trigger new lasting',
      'trigger new brief',
      'resolve resolved fixed',
      'resolve resolved brief',
      'resolve resolved flapping',
      'trigger new flapping',
    ]);
    expect(await staged.run(33, now)).toMatchObject(SILENCE);
    expect(await outbox()).toEqual([]);
  });

  test('is notified of a waiting finding whose cluster can no longer be read', async () => {
    await whileDown(withFaults('hidden'));
    const gone = unreachableSnapshot(
      { id: 'prod', name: 'prod' },
      { reason: 'not-audited', error: 'no' },
      NOW,
    );
    expect((await staged.run(3, gone)).mails).toEqual([
      expect.stringMatching(/STILL OPEN[^]*Configuration hidden .*could not be checked/),
    ]);
  });

  test('is notified of a protection that was weakened meanwhile', async () => {
    const [strict, lax] = ['Fail', 'Ignore'].map((failurePolicy) =>
      buildSnapshot({ webhooks: [{ failurePolicy }] }),
    );
    await staged.run(1, strict);
    await whileDown(lax, lax);
    expect(await staged.run(4, lax)).toMatchObject({
      mails: [expect.stringContaining('protection-weakened')],
      events: ['inform weakened billing'],
    });
  });

  test('gets the warning that the state was lost, with its waiting resolves', async () => {
    await staged.run(1, withFaults('old'));
    await whileDown(withFaults(), withFaults());
    await staged.store.remove(STATE_KEY);
    staged.isPublisherDown = true;
    await expect(staged.run(4, withFaults())).rejects.toThrow('SNS is down');
    staged.isPublisherDown = false;
    expect(await staged.run(5, withFaults())).toMatchObject({
      mails: [expect.stringMatching(/state\.json is missing.*waiting.*lost with it, resolves included/)],
      events: [],
    });
  });

  test('gets no mail about a finding that has been suppressed since', async () => {
    await whileDown(withFaults('accepted'));
    staged.job.config.suppressions = [{ resource: 'accepted', reason: 'known', expires: '2099-01-01' }];
    expect((await staged.run(3, withFaults('accepted'))).mails).toEqual([]);
  });
});

test('a route with no subscriber is held without failing the run, and holds up no other', async () => {
  const warnings: string[] = [];
  const warn = (text: string) => warnings.push(text);
  staged.job.log = Object.assign(Object.create(staged.job.log), { child: () => ({ warn, info() {} }) });
  staged.job.whyUnreceived = async ({ name }) => (name === 'default' ? 'nobody has confirmed' : undefined);
  expect(await staged.run(1, withFaults('first'))).toMatchObject({
    mails: [],
    events: ['trigger new first'],
  });
  expect(warnings).toContain('The alerts of route default are held, because nobody has confirmed.');

  staged.job.whyUnreceived = async () => undefined;
  expect(await staged.run(2, withFaults('first'))).toMatchObject({
    mails: [expect.stringMatching(/^1 critical[^]*covers 2 runs[^]*Configuration first/)],
    events: [],
  });
});

describe('beyond its bounds', () => {
  const after = (waiting, runId, fields) => nextOutbox(waiting, [digest(fields)], { ...RUN, runId }, []);

  test('a digest keeps the worst that ended, and counts the rest', () => {
    const ended = [...times(1200, (i) => closed(`c${i}`, { severity: 'medium' })), closed('worst')];
    const [{ body, backlog }, ...others] = after(after([], '1', { closed: ended }), '2', {});
    expect([others, backlog?.closed.length]).toEqual([[], 1000]);
    expect(body).toMatch(/leaves out 201 changes[^]*worst/);
  });

  test('the oldest ended events are dropped with a warning, and no open one', () => {
    const events = route({ name: 'events', channel: 'events' });
    const first = after([], '1', { route: events, raised: [raised('open'), raised('brief')] });
    const second = after(first, '2', { route: events, closed: [closed('brief')] });
    const full = after(second, '3', { route: events, closed: times(5000, (i) => closed(`c${i}`)) });
    const { waiting, warnings } = trimEvents(full);
    expect(waiting.slice(0, 2).map(({ id }) => id)).toEqual(['1/in-open', '3/in-c0']);
    expect(warnings).toEqual([expect.stringContaining('will not get 2 events')]);
    expect(trimEvents(waiting)).toEqual({ waiting, warnings: [] });
  });
});
