import pLimit from 'p-limit';
import pMap from 'p-map';
import { InputError } from '../../errors.ts';
import type { Link } from '../../model/manifest.ts';
import type { Store, Stores } from '../../store/store.ts';
import { isRunId, runFolder, runIdAt, RUNS_FOLDER, filedAt } from '../layout.ts';
import { readAnchor } from './anchor.ts';
import { walkChain, type PlacedRun, type Position } from './chain.ts';
import { judgeLosses, type Retention } from './expiry.ts';
import { checkFiles } from './files.ts';
import { noObservations, type Observations, type Verification } from './result.ts';
import { keysUnder, readRunFolder } from './run-folder.ts';
import { checkSignature } from './signature.ts';
import type { TrustedKey } from './trusted-key.ts';

const READS_IN_FLIGHT = 16;
const RUNS_IN_FLIGHT = 8;

export interface Checks {
  now: Date;
  trustedKey?: TrustedKey;
  /** A day, as 2027-03-31. */
  from?: string;
  /** From the configuration, if there is one. */
  retentionDays?: number;
  /** In place of `from`, in milliseconds since the epoch. Of later runs, only the links are checked. */
  period?: { from: number; to: number };
  /** Only sees that the snapshots are there. They are nearly all of a store's files. */
  skipSnapshots?: boolean;
  /** In place of the state's. */
  head?: Link;
  /** For a copy, to which no lifecycle rule applies: the only files that may have expired. */
  expired?: ReadonlySet<string>;
}

/** Only reads. Runs stream through, so a year of manifests is never in memory at once. */
export async function verifyStore(stores: Stores, checks: Checks): Promise<Verification> {
  const { now, trustedKey, period, head } = checks;
  const from = checks.from ?? justBefore(period?.from ?? -Infinity);
  const store = withBoundedReads(stores.store);
  const seen = noObservations();
  // The state first: a run that commits meanwhile is then merely newer than the head.
  const anchor: Position = head ? { at: 'link', link: head } : await readAnchor(stores.stateStore, seen);
  const runIds = await listRuns(store, seen);
  const recorded: Retention['recorded'] = [];
  const checked: string[] = [];
  const signatures = { trustedKey: trustedKey?.source ?? null, signedRuns: 0, validRuns: 0 };

  async function check(run: PlacedRun): Promise<void> {
    if (run.isCommitted && run.manifest && !run.manifest.isChanged)
      recorded.push({ runId: run.runId, retentionDays: run.manifest.retentionDays });
    if (period && filedAt(run.runId) > period.to) return;
    if (run.isCommitted && run.manifest) checked.push(run.runId);
    await checkFiles(store, run, seen, checks.skipSnapshots);
    if (!run.isCommitted) return;
    const status = await checkSignature(store, run, trustedKey, seen);
    if (status !== 'unsigned') signatures.signedRuns++;
    if (status === 'valid') signatures.validRuns++;
  }

  const runs = walkChain(anchor, runIds, (runId) => readRunFolder(store, runId), seen, from);
  await pMap(runs, check, { concurrency: RUNS_IN_FLIGHT });
  const retention = { recorded, currentDays: checks.retentionDays, only: checks.expired };
  const lost = judgeLosses(seen.losses, retention, await oldestRun(store, runIds), now.getTime());
  const problems = [...seen.problems, ...lost.problems].sort((a, b) => a.key.localeCompare(b.key, 'en'));
  if (checked.length === 0 && problems.length === 0)
    throw new InputError(`${store.locate('')} holds no committed run${from && ` from ${from} on`}`);

  const unlessTampered = !trustedKey && signatures.signedRuns > 0 ? 'signatures-not-checked' : 'intact';
  return {
    schemaVersion: 1,
    store: store.locate(''),
    verdict: problems.length > 0 ? 'tampered' : unlessTampered,
    anchor: anchor.at === 'no-state' ? 'newest-manifest' : 'state',
    from: checks.from ?? null,
    runs: { count: checked.length, oldest: checked.at(-1) ?? null, newest: checked[0] ?? null },
    signatures,
    problems,
    notes: [...seen.notes, ...lost.notes].sort((a, b) => a.detail.localeCompare(b.detail, 'en')),
  };
}

/** Sorts before the id of a run that started at this time, and after every earlier one. */
function justBefore(time: number): string {
  return Number.isFinite(time) ? runIdAt(new Date(time)).slice(0, -1) : '';
}

function withBoundedReads(store: Store): Store {
  const limit = pLimit(READS_IN_FLIGHT);
  return { ...store, get: (key) => limit(store.get, key), list: (folder) => limit(store.list, folder) };
}

/** Oldest first. Whatever else is among the runs is reported. */
async function listRuns(store: Store, seen: Observations): Promise<string[]> {
  const runIds: string[] = [];
  for (const name of (await store.list(RUNS_FOLDER)).filter(Boolean)) {
    const isFolder = name.endsWith('/');
    if (isFolder && isRunId(name.slice(0, -1))) runIds.push(name.slice(0, -1));
    else
      for (const key of isFolder ? await keysUnder(store, RUNS_FOLDER + name) : [RUNS_FOLDER + name])
        seen.problems.push({ kind: 'unlisted', key, detail: 'it belongs to no run' });
  }
  return runIds;
}

/** Pruning a folder store by file age leaves empty folders, which are not runs. */
async function oldestRun(store: Store, runIds: string[]): Promise<string | undefined> {
  for (const runId of runIds) if ((await keysUnder(store, runFolder(runId))).length > 0) return runId;
  return undefined;
}
