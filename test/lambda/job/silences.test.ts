import { lastRunIn } from '../../../cli/on-call/last-run.ts';
import { statusOf } from '../../../cli/on-call/status.ts';
import { runJob } from '../../../lambda/job/run.ts';
import { changeSilences } from '../../../lambda/job/silences.ts';
import { scratchFolder } from '../../cli/scratch-folder.ts';
import { buildSnapshot } from '../evaluate/build-snapshot.ts';
import { atHour, stagedJob, withFaults } from './staged-job.ts';

const { path } = scratchFolder();
const [BROKEN, HEALTHY] = [withFaults('billing'), buildSnapshot()];
const PAGER = { name: 'pager', pagerDutySecret: 'key' };

function silenceUntil({ store }, hour: number) {
  const [createdAt, expires] = [0, hour].map((each) => atHour(each).toISOString());
  return changeSilences(store, () => [
    { id: 's', cluster: 'prod', reason: 'Known', createdBy: 'me', createdAt, expires },
  ]);
}

/** Each call of the result is one run, and gives the bodies that the route was sent. */
function watch(staged, name: string) {
  return async (hour: number, snapshot) => {
    const bodies: string[] = [];
    staged.job.publish = async (route, messages) => {
      if (route.name === name) bodies.push(...messages.map(({ body }) => body));
    };
    staged.show(snapshot);
    await runJob(staged.job, atHour(hour));
    return bodies;
  };
}

function forbidSilences({ job, store }, ...methods: string[]) {
  job.store = { ...store };
  for (const method of methods)
    job.store[method] = async (key: string) => {
      if (key.startsWith('silences/')) throw Object.assign(new Error('forbidden'), { name: 'AccessDenied' });
      return store[method](key);
    };
}

test('a role that may not read the silences is warned only once there are some', async () => {
  const staged = stagedJob(path);
  forbidSilences(staged, 'get', 'list');
  expect(await staged.run(0, HEALTHY)).toMatchObject({ mails: [], report: { warnings: [] } });
  forbidSilences(staged, 'get');
  expect(await staged.run(1, HEALTHY)).toMatchObject({ mails: [], report: { warnings: [] } });
  await silenceUntil(staged, 9);
  expect((await staged.run(2, HEALTHY)).mails).toEqual([expect.stringContaining('No silence applies')]);
});

test('Security Hub archives a silenced finding as not fixed, and has it back when the silence ends', async () => {
  const staged = stagedJob(path, { securityHub: true });
  const run = watch(staged, 'security_hub');
  const imports = async (hour: number) => (await run(hour, BROKEN)).map((body) => JSON.parse(body));
  const [{ Id, ProductFields }] = await imports(0);
  expect(ProductFields['eks-webhook-auditor/SilenceCommand']).toContain(
    `silence ${Id.split('/').at(-1)} --for`,
  );
  await silenceUntil(staged, 3);
  expect(await imports(1)).toMatchObject([
    {
      Id,
      RecordState: 'ARCHIVED',
      ProductFields: { 'eks-webhook-auditor/Outcome': expect.stringMatching(/^not fixed.* by me: Known$/) },
    },
  ]);
  expect(await imports(2)).toEqual([]);
  expect(await imports(4)).toMatchObject([{ Id, RecordState: 'ACTIVE' }]);
});

test('a page that a silence closed is not resolved again by the fix', async () => {
  const staged = stagedJob(path, { routes: [PAGER] });
  const run = watch(staged, 'pager');
  const [page] = await run(0, BROKEN);
  await silenceUntil(staged, 9);
  expect(await run(1, BROKEN)).toEqual([JSON.parse(page).dedup_key]);
  expect(await run(2, HEALTHY)).toEqual([]);
});

test('status does not say that a page was sent while it waits', async () => {
  const staged = stagedJob(path, { routes: [PAGER] });
  const open = async () => statusOf(await lastRunIn(staged.job), [], atHour(1)).open[0];
  staged.isPublisherDown = true;
  await expect(staged.run(0, BROKEN)).rejects.toThrow('not sent');
  expect(await open()).toMatchObject({ notified: [], waiting: expect.arrayContaining(['pager']) });
  await watch(staged, 'pager')(1, BROKEN);
  expect(await open()).toMatchObject({ notified: expect.arrayContaining(['pager']), waiting: [] });
});
