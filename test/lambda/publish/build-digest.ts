import type { Digest, RunInfo } from '../../../lambda/model/digest.ts';
import type { Finding } from '../../../lambda/model/finding.ts';
import type { Route } from '../../../lambda/model/route.ts';
import { clusterResult, finding } from './build-report.ts';

const FIRST_SEEN = '2025-01-01T00:00:00.000Z';

export const RUN: RunInfo = {
  fleet: 'fleet',
  runId: '2025-01-01T03-00-00-000Z',
  startedAt: '2025-01-01T03:00:00.000Z',
  reportLocation: 's3://evidence/runs/run/report.json',
  warnings: [],
  footnotes: [],
};

export const route = (fields: Partial<Route> = {}): Route => ({
  name: 'default',
  channel: 'email',
  destination: 'somewhere',
  alertAt: 'medium',
  afterRuns: 1,
  ...fields,
});

function placed(name: string, account = '111111111111') {
  const { id, region } = clusterResult(name, []);
  return {
    cluster: { id, name, account, region, lastRead: {} },
    place: { account, region, cluster: id },
    firstSeen: FIRST_SEEN,
  };
}

export const raised = (
  cluster: string,
  fields: Partial<Finding> = {},
  account?: string,
): Digest['raised'][number] => ({
  ...placed(cluster, account),
  news: 'new',
  finding: finding({ id: `in-${cluster}`, ...fields }),
});

export const stillOpen = (cluster: string, fields = {}): Digest['stillOpen'][number] => ({
  ...finding({ id: `in-${cluster}` }),
  ...placed(cluster),
  lastSeen: FIRST_SEEN,
  change: 'unchanged',
  routes: {},
  ...fields,
});

export const closed = (cluster: string, fields = {}): Digest['closed'][number] => ({
  ...stillOpen(cluster),
  outcome: 'resolved',
  closedAt: RUN.startedAt,
  ...fields,
});

export const digest = (fields: Partial<Digest> = {}): Digest => ({
  route: route(),
  clusters: [{ status: 'audited' }],
  raised: [],
  closed: [],
  silenced: [],
  stillOpen: [],
  isReminder: false,
  ...fields,
});

export const times = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => make(index));

export const fixedBy = (...commands: string[]) => ({ fix: { ...finding().fix, commands } });

/** A finding with `text` wherever a cluster can put some. */
export const saying = (text: string): Partial<Finding> => ({
  summary: text,
  cause: text,
  impact: text,
  resource: { kind: 'Hook', name: text },
  evidence: [{ field: text, value: text }],
  fix: { commands: [text], advice: text, verify: text, lasting: text },
});

const hook = (index: number) => ({ resource: { kind: 'Hook', name: `${'検証'.repeat(20)}-${index}` } });

/** Digests of 5,000 findings, each of which is shown as "Hook 検証…". */
export const FLOODS: [string, () => Digest][] = [
  [
    'a cause each',
    () => digest({ raised: times(5000, (i) => raised('prod', { ...hook(i), cause: `原因🙂 ${i}` })) }),
  ],
  ['one cause', () => digest({ raised: times(5000, (i) => raised(`c${i % 1000}`, hook(i))) })],
  ['all resolved', () => digest({ closed: times(5000, (i) => closed('prod', hook(i))) })],
  [
    'a reminder',
    () => digest({ isReminder: true, stillOpen: times(5000, (i) => stillOpen('prod', hook(i))) }),
  ],
];
