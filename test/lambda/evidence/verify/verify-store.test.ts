import { verifyStore } from '../../../../lambda/evidence/verify/verify-store.ts';
import type { Store } from '../../../../lambda/store/store.ts';
import { scratchFolder } from '../../../cli/scratch-folder.ts';
import { daysAgo, evidenceIn, failingOn, runAged, STATE } from './evidence.ts';
import { localSigner } from './write-runs.ts';

const scratch = scratchFolder();
const evidence = (ages = [3, 2, 1], settings = {}) => evidenceIn(scratch.path, ages, settings);
const [first, second, third] = [runAged(3), runAged(2), runAged(1)];
const NO_KEY = { trustedKey: undefined };

describe('files', () => {
  test('an untouched store is intact', async () => {
    expect(await (await evidence()).verify()).toMatchObject({
      verdict: 'intact',
      anchor: 'state',
      runs: { count: 3, oldest: first.id, newest: third.id },
      signatures: { signedRuns: 3, validRuns: 3 },
      problems: [],
      notes: [],
    });
  });

  test('every changed, missing and unlisted file is named', async () => {
    const { write, remove, verify } = await evidence();
    const planted = `${third.folder}snapshots/planted.json.gz`;
    write(first.report, '{}');
    remove(second.snapshot);
    write(planted, '');
    write('runs/notes.txt', '');
    expect((await verify()).found).toEqual([
      ['changed', first.report],
      ['missing', second.snapshot],
      ['unlisted', planted],
      ['unlisted', 'runs/notes.txt'],
    ]);
  });

  test.each([
    [third.manifest, { report: { key: `${third.folder}../../../outside`, sha256: '' } }],
    [third.manifest, { snapshots: [{ key: '/outside', sha256: '', cluster: 'prod' }] }],
    [
      third.manifest,
      { previous: { key: '../outside', sha256: '', runId: second.id, startedAt: daysAgo(2) } },
    ],
    [STATE, { head: { key: '../outside', sha256: '', runId: third.id, startedAt: daysAgo(1) } }],
  ])('a key that leads out of the store is refused unread (%#)', async (key, fields) => {
    const { store, edit, remove } = await evidence();
    edit(key, fields);
    if (key !== STATE) remove(STATE);
    const asked: string[] = [];
    const watched: Store = { ...store, get: (wanted) => (asked.push(wanted), store.get(wanted)) };
    const { problems } = await verifyStore({ store: watched, stateStore: watched }, { now: new Date() });
    expect(problems).toMatchObject([{ kind: 'invalid', key }]);
    expect(asked.join()).not.toContain('outside');
  });

  test('reads overlap, 16 at most', async () => {
    const { store } = await evidence(Array.from({ length: 12 }, (_, index) => 12 - index));
    let [open, most] = [0, 0];
    async function get(key: string) {
      most = Math.max(most, ++open);
      await new Promise((resolve) => setTimeout(resolve, 10));
      return store.get(key).finally(() => open--);
    }
    await verifyStore({ store: { ...store, get }, stateStore: store }, { now: new Date() });
    expect(most).toBeGreaterThan(4);
    expect(most).toBeLessThanOrEqual(16);
  });
});

describe('the chain', () => {
  test.each([first, second, third])('a removed run is named (%#)', async (run) => {
    const { remove, verify } = await evidence();
    remove(run.folder);
    expect(await verify()).toMatchObject({ found: [['missing', run.manifest]], runs: { count: 2 } });
  });

  test('older runs are checked after a changed manifest, wherever it leads', async () => {
    const { edit, write, verify } = await evidence();
    edit(third.manifest, { previous: null });
    write(first.snapshot, '');
    expect(await verify(NO_KEY)).toMatchObject({
      found: [
        ['changed', first.snapshot],
        ['changed', third.manifest],
      ],
      runs: { count: 3 },
    });
  });

  test('without the state it says what cannot be seen, and writes none', async () => {
    const { store, remove, verify } = await evidence();
    remove(STATE, third.folder);
    expect(await verify()).toMatchObject({
      verdict: 'intact',
      anchor: 'newest-manifest',
      noted: ['no-state'],
    });
    expect(await store.list('state/')).toEqual([]);
  });

  test('a damaged state is a problem, and a newer one is refused', async () => {
    const { write, verify } = await evidence();
    write(STATE, '{');
    expect(await verify()).toMatchObject({ found: [['invalid', STATE]], runs: { count: 3 } });
    write(STATE, '{"schemaVersion":2}');
    await expect(verify()).rejects.toThrow('upgrade the auditor');
  });

  test('a state that the job rebuilt is noted', async () => {
    const { remove, run, verify } = await evidence([3, 2]);
    remove(STATE, second.folder);
    await run(1);
    expect((await verify()).notes).toMatchObject([{ detail: expect.stringContaining('was rebuilt') }]);
  });

  test('a chain that starts afresh beside an older one fails', async () => {
    const { edit, run, verify } = await evidence([3, 2]);
    edit(STATE, { head: null });
    await run(1);
    expect(await verify()).toMatchObject({ found: [['restarted', third.manifest]], runs: { count: 3 } });
  });

  test('--from leaves out the older runs, but not the loss of one in range', async () => {
    const { remove, write, verify } = await evidence();
    const from = second.id.slice(0, 10);
    write(first.report, '');
    expect(await verify({ from })).toMatchObject({ verdict: 'intact', runs: { count: 2 } });
    remove(second.folder);
    expect((await verify({ from })).found).toEqual([['missing', second.manifest]]);
  });
});

describe('runs that were not committed', () => {
  test.each([/report/, /manifest\.json/, /sig\.json/, /state\.json/])(
    'a crash at %s is noted, at the end of the chain and within it',
    async (pattern) => {
      const { store, run, verify } = await evidence([3]);
      const failing = failingOn(store, pattern);
      await expect(run(2, { store: failing, stateStore: failing })).rejects.toThrow('down');
      expect(await verify()).toMatchObject({ verdict: 'intact', noted: ['uncommitted'] });
      await run(1);
      expect(await verify()).toMatchObject({ verdict: 'intact', noted: ['uncommitted'], runs: { count: 2 } });
    },
  );

  test('a first run that crashed is no restart', async () => {
    const { store, run, verify } = await evidence([]);
    await expect(run(2, { store: failingOn(store, /sig\.json/) })).rejects.toThrow('down');
    await run(1);
    expect(await verify()).toMatchObject({ verdict: 'intact', noted: ['uncommitted', 'fresh-start'] });
  });

  test('the first attempt of a run that lost the race is noted', async () => {
    const { store, run, verify } = await evidence([3]);
    let rival: Promise<unknown> | undefined;
    const put: Store['put'] = async (key, ...rest) => {
      if (key === STATE) await (rival ??= run(2));
      return store.put(key, ...rest);
    };
    await run(1, { stateStore: { ...store, put } });
    expect(await verify()).toMatchObject({
      verdict: 'intact',
      runs: { count: 3 },
      notes: [{ keys: expect.arrayContaining([third.manifest, third.signature]) }],
    });
  });

  test('the snapshots of a batch that crashed are noted', async () => {
    const { store, run, verify } = await evidence([2]);
    await run(1, { stateStore: failingOn(store, /-result/) });
    expect(await verify()).toMatchObject({ verdict: 'intact', noted: ['uncommitted'], runs: { count: 2 } });
  });

  test('removing manifests does not make runs look crashed', async () => {
    const { remove, verify } = await evidence();
    remove(first.manifest, second.manifest);
    expect((await verify()).found).toEqual([
      ['missing', first.manifest],
      ['missing', second.manifest],
    ]);
  });

  test('nor does putting back an old state', async () => {
    const { read, write, remove, run, verify } = await evidence([3]);
    const oldState = read(STATE);
    await run(2);
    await run(1);
    write(STATE, oldState);
    expect((await verify()).found).toEqual([['cut-off', second.manifest]]);
    remove(second.folder, third.snapshot);
    expect((await verify()).found).toEqual([
      ['missing', second.manifest],
      ['missing', third.snapshot],
    ]);
  });
});

describe('signatures', () => {
  test('with no trusted key they are not passed', async () => {
    expect(await (await evidence()).verify(NO_KEY)).toMatchObject({
      verdict: 'signatures-not-checked',
      signatures: { trustedKey: null, signedRuns: 3, validRuns: 0 },
    });
  });

  test('another key under the same ARN fails, as do a moved and a removed signature', async () => {
    const { run, read, write, remove, verify } = await evidence([3, 2]);
    await run(1, { signer: localSigner().signer });
    write(second.signature, read(first.signature));
    remove(first.signature);
    expect((await verify()).found).toEqual([
      ['missing', first.signature],
      ['signature', second.signature],
      ['signature', third.signature],
    ]);
  });

  test('an unsigned run fails under a trusted key, even below a signed one', async () => {
    const { run, verify } = await evidence([]);
    await run(2, { signer: undefined });
    expect((await verify(NO_KEY)).verdict).toBe('intact');
    await run(1);
    expect((await verify()).found).toEqual([['signature', second.manifest]]);
  });
});

describe('expiry', () => {
  const MONTH = { retentionDays: 30 };
  const EXPIRED = { verdict: 'intact', noted: ['expired'] };

  test('files past retention may go in any order', async () => {
    const { remove, verify } = await evidence([31.3, 31.2, 31.1, 31, 1], MONTH);
    remove(runAged(31).signature, runAged(31).report, runAged(31.1).folder, runAged(31.2).manifest);
    expect(await verify()).toMatchObject(EXPIRED);
  });

  test('a run just inside retention was deleted', async () => {
    const { remove, verify } = await evidence([29.9, 1], MONTH);
    remove(runAged(29.9).folder);
    expect((await verify()).found).toEqual([['missing', runAged(29.9).manifest]]);
  });

  test('a hole after a run that is long overdue is a deletion', async () => {
    const { remove, verify } = await evidence([50.1, 50, 1], MONTH);
    remove(runAged(50).folder);
    expect((await verify()).found).toEqual([['missing', runAged(50).manifest]]);
    remove(runAged(50.1).folder);
    expect(await verify()).toMatchObject(EXPIRED);
  });

  test('age excuses no change', async () => {
    const { write, verify } = await evidence([31, 1], MONTH);
    write(runAged(31).report, '');
    expect((await verify()).found).toEqual([['changed', runAged(31).report]]);
  });

  test('a retention shortened since counts, from the configuration or from a later run', async () => {
    const { remove, run, verify } = await evidence([100, 60, 2]);
    remove(runAged(60).folder);
    expect((await verify()).verdict).toBe('tampered');
    expect(await verify(MONTH)).toMatchObject(EXPIRED);
    await run(1, {}, MONTH);
    expect(await verify()).toMatchObject(EXPIRED);
  });

  test('a retention lengthened since excuses only what was due before', async () => {
    const { remove, run, verify } = await evidence([60, 40, 21], MONTH);
    await run(20, {}, { retentionDays: 400 });
    remove(runAged(60).folder);
    expect(await verify()).toMatchObject(EXPIRED);
    remove(runAged(40).folder);
    expect((await verify()).found).toEqual([['missing', runAged(40).manifest]]);
  });

  test('an uncommitted run cannot shorten retention', async () => {
    const { store, remove, run, verify } = await evidence([60, 2]);
    await expect(run(1, { stateStore: failingOn(store, /state\.json/) }, MONTH)).rejects.toThrow('down');
    remove(runAged(60).folder);
    expect((await verify()).found).toEqual([['missing', runAged(60).manifest]]);
  });
});
