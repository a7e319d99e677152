import { configSchema } from '../../../lambda/config/config.ts';
import { nextIncidents } from '../../../lambda/publish/incidents.ts';
import { nextOutbox } from '../../../lambda/publish/outbox.ts';
import { digest, fixedBy, raised, route, RUN, saying, stillOpen, times } from './build-digest.ts';

const PAGER = route({ name: 'pager', channel: 'pagerduty', destination: 'first' });
let state;
let runs: number;
beforeEach(() => {
  state = { outbox: [] };
  runs = 0;
});

/** One run, in which `known` are open from before and seen again. Nothing is delivered. */
function step(fields, known: ReturnType<typeof raised>[] = []) {
  const run = { ...RUN, runId: String(++runs), reportUrl: 'https://example.com/report' };
  const open = known.map(({ cluster }) => stillOpen(cluster!.name));
  const findings = known.map(({ finding }) => finding);
  const { incidents, messages } = nextIncidents(
    state,
    [digest({ route: PAGER, stillOpen: open, ...fields })],
    run,
    findings,
  );
  state = { incidents, outbox: nextOutbox([...state.outbox, ...messages], [], run, []) };
  return messages.map(({ trail, body }) => (trail ? { resolves: body } : JSON.parse(body)));
}

test('one cause in 1,000 clusters is one incident, which resolves with the last', () => {
  const all = times(1000, (i) => raised(`c${i}`, fixedBy('kubectl delete thing')));
  const [page, ...others] = step({ raised: all });
  expect(others).toEqual([]);
  expect(page.links).toEqual([{ href: 'https://example.com/report', text: 'Full report' }]);
  expect(page.payload.summary).toContain('and 999 more');
  expect(Buffer.byteLength(JSON.stringify(page))).toBeLessThan(512_000);
  expect(step({}, all.slice(0, 1))).toEqual([]);
  expect(step({})).toEqual([{ resolves: page.dedup_key }]);
  expect(state.incidents).toEqual([]);
});

test('a page that is cut to fit has the fix for the cluster that joined, with its warning', () => {
  const all = times(1000, (i) => raised(`c${i}`, fixedBy(`kubectl delete ${'x'.repeat(500)}`)));
  step({ raised: all });
  const late = raised('late', {
    fix: { commands: ['kubectl delete y'], advice: 'Mind the gap.', verify: 'v', lasting: 'l' },
  });
  const details = step({ raised: [late] }, all)[0].payload.custom_details.findings;
  expect(details).toContain(`kubectl --context ${late.cluster!.id} delete y`);
  expect(details).toContain('Mind the gap.');
  expect(details).toContain('did not fit');
});

test('a finding whose cause comes to read differently keeps its incident, and others with that cause join it', () => {
  const [{ dedup_key }] = step({ raised: [raised('a', { cause: 'Before.' })] });
  const [a, b] = ['a', 'b'].map((name) => raised(name, { cause: 'After.' }));
  expect(step({}, [a])).toEqual([]);
  expect(step({ raised: [b] }, [a])).toMatchObject([{ dedup_key }]);
  expect(step({}, [b])).toEqual([]);
  expect(step({})).toEqual([{ resolves: dedup_key }]);
});

test('an incident stays open for a finding that was not checked, or that took over from a log-only one', () => {
  step({ raised: [raised('a')] });
  expect(step({ stillOpen: [stillOpen('a', { change: 'unverified' })] })).toEqual([]);
  expect(
    step({ stillOpen: [stillOpen('a', { id: 'heir', routes: { pager: { keys: ['in-a'] } } })] }),
  ).toEqual([]);
  expect(state.incidents).toMatchObject([{ findings: ['heir'] }]);
});

test('weakened protection opens no incident', () => {
  expect(step({ raised: [{ ...raised('a'), news: 'weakened' }] })).toEqual([]);
});

test('a resolve that replaces a waiting one goes to its secret too', () => {
  step({ raised: [raised('a')] });
  step({});
  const moved = { route: { ...PAGER, destination: 'second' } };
  step({ ...moved, raised: [raised('a')] });
  step(moved);
  expect(state.outbox.map(({ trail }) => trail?.addresses.map(({ destination }) => destination))).toEqual([
    undefined,
    ['first', 'second'],
  ]);
});

test("a cluster's text cannot take a page past its limits", () => {
  const [page] = step({ raised: times(50, (i) => raised(`c${i}`, saying('"\n検'.repeat(9000)))) });
  expect(page.payload.summary).toHaveLength(1024);
  expect(Buffer.byteLength(JSON.stringify(page))).toBeLessThan(512_000);
});

test.each([
  [{ pagerDutySecret: '0123456789abcdef0123456789abcdef' }, 'never the key itself'],
  [{ pagerDutySecret: 'a', pagerDutyUrl: 'http://example.com/v2/enqueue' }, 'expected an https URL'],
  [{ slackSecret: 'a', pagerDutyUrl: 'https://example.com' }, 'expected pagerDutySecret'],
  [{ slackSecret: 'a', pagerDutySecret: 'b' }, 'expected exactly one of'],
])('the route %j is refused', (keys, problem) => {
  expect(configSchema.safeParse({ routes: [{ name: 'pager', ...keys }] }).error?.message).toContain(problem);
});
