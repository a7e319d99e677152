import pMap from 'p-map';
import { InputError } from '../../errors.ts';
import { fileEntry, type FileEntry, type Link } from '../../model/manifest.ts';
import { putOnce, type Store, type Stores } from '../../store/store.ts';
import { filedAt, isRunId, runFolder, startOf } from '../layout.ts';
import { buildReport } from '../report/build.ts';
import { renderCsv } from '../report/csv.ts';
import { renderHtml } from '../report/html/page.ts';
import { renderJson } from '../report/json.ts';
import type { Report } from '../report/model.ts';
import { listRunIds } from '../runs.ts';
import { readAnchor } from '../verify/anchor.ts';
import { walkChain } from '../verify/chain.ts';
import { noObservations, type Note } from '../verify/result.ts';
import { keysIn, keysUnder, readRunFolder } from '../verify/run-folder.ts';
import { verifyStore, type Checks } from '../verify/verify-store.ts';
import { BUNDLE_KEY, formatSums, SUMS_KEY, type Bundle } from './format.ts';

const COPIES_IN_FLIGHT = 16;
const REPORTS = { 'report.html': renderHtml, 'report.csv': renderCsv, 'report.json': renderJson };

/** Copies the period's runs as they are, damaged or not, and returns the report that it put beside them. */
export async function writeBundle(
  source: Stores,
  target: Store,
  { from, to }: { from: number; to: number },
  checks: Pick<Checks, 'now' | 'trustedKey' | 'retentionDays'>,
): Promise<Report> {
  const { now } = checks;
  const report = await buildReport(source, { kind: 'range', from, to }, now, {
    checks: { ...checks, skipSnapshots: true },
  });
  const { head, runIds } = await runsOf(source, from, Date.parse(report.period.to));
  for (const runId of runIds)
    await pMap(
      await keysUnder(source.store, runFolder(runId)),
      async (key) => {
        const stored = await source.store.get(key);
        if (stored) await putOnce(target, key, stored.body);
      },
      { concurrency: COPIES_IN_FLIGHT },
    );

  const { notes } = await verifyStore(
    { store: target, stateStore: target },
    { ...checks, head, period: { from, to: Infinity }, skipSnapshots: true },
  );
  const noted = (wanted: Note['kind']): string[] =>
    notes.flatMap(({ kind, keys }) => (kind === wanted ? keys : []));
  const bundle: Bundle = {
    schemaVersion: 1,
    createdAt: now.toISOString(),
    period: { from: report.period.from, to: report.period.to },
    head,
    expired: noted('expired'),
  };

  const write = async (key: string, text: string): Promise<FileEntry> =>
    fileEntry(key, await putOnce(target, key, Buffer.from(text)));
  const files = [await write(BUNDLE_KEY, `${JSON.stringify(bundle, null, 2)}\n`)];
  for (const [key, render] of Object.entries(REPORTS)) files.push(await write(key, render(report)));
  for (const key of noted('uncommitted')) {
    const stored = await target.get(key);
    if (stored) files.push(fileEntry(key, stored.body));
  }
  await write(SUMS_KEY, formatSums(files));
  return report;
}

async function runsOf(
  { store, stateStore }: Stores,
  from: number,
  to: number,
): Promise<{ head: Link; runIds: string[] }> {
  const anchor = await readAnchor(stateStore, noObservations());
  const stored = (await listRunIds(store)).filter((runId) => isRunId(runId) && filedAt(runId) >= from);
  let head: Link | undefined;
  for await (const { runId, link, isCommitted } of walkChain(
    anchor,
    stored,
    (id) => readRunFolder(store, id, keysIn),
    noObservations(),
  )) {
    if (head && filedAt(runId) <= to) break;
    if (link && isCommitted)
      head = { key: link.key, sha256: link.sha256, runId, startedAt: new Date(startOf(runId)).toISOString() };
  }
  if (!head) throw new InputError(`${store.locate('')} holds no committed run of those days`);
  const last = head.runId;
  return { head, runIds: stored.filter((runId) => runId <= last) };
}
