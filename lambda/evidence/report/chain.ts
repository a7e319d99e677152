import { pMapIterable } from 'p-map';
import type * as z from 'zod';
import { InputError } from '../../errors.ts';
import { manifestSchema, type FileEntry, type Link, type Manifest } from '../../model/manifest.ts';
import { runReportSchema, type RunReport } from '../../model/run-report.ts';
import { stateSchema } from '../../model/state.ts';
import { sha256 } from '../../sha256.ts';
import { getJson, parseStored, type Store, type Stored, type Stores } from '../../store/store.ts';
import { numberedKey, STATE_KEY } from '../layout.ts';
import { isDamage, listRunIds, newestManifest } from '../runs.ts';
import type { Problem, Report } from './model.ts';

const MANIFESTS_AHEAD = 8;
const DAY_MS = 24 * 60 * 60 * 1000;

const FAULTS: Record<Problem['kind'], string> = {
  missing: 'is missing',
  expired: 'is gone, and is older than the retention period',
  altered: 'does not match its recorded hash',
  unreadable: 'is not in the expected format',
};

/** A committed run. One with a problem is the last, because the way further back is lost. */
export type Step = { link: Link; manifest: Manifest } | { link: Link; problem: Problem };

export async function findHead({
  store,
  stateStore,
}: Stores): Promise<{ head: Link; headFrom: Report['headFrom'] }> {
  const state = await getJson(stateStore, STATE_KEY, stateSchema).catch((error: unknown) => {
    if (isDamage(error)) return undefined;
    throw error;
  });
  const head = state ? state.head : (await newestManifest(store))?.link;
  if (!head) throw new InputError(`${store.locate('')} holds no committed run`);
  return { head, headFrom: state ? 'state' : 'newest-manifest' };
}

/** From `head` back to the last run that started at or after `since`. Orphans are never linked to. */
export async function* walkBack(store: Store, head: Link, since: number, now: Date): AsyncGenerator<Step> {
  const runIds = (await listRunIds(store)).filter((runId) => runId <= head.runId).reverse();
  const ahead = new Map<string, Promise<Stored | undefined>>();
  let next = 0;
  let retentionDays = Infinity;
  let link: Link | null = head;
  while (link && Date.parse(link.startedAt) >= since) {
    // A link is known only once the manifest after it is read, so the likely keys are fetched on a guess.
    while ((runIds[next] ?? '') > link.runId) ahead.delete(numberedKey(runIds[next++] ?? '', 'manifest', 1));
    for (const runId of runIds.slice(next, next + MANIFESTS_AHEAD)) {
      const key = numberedKey(runId, 'manifest', 1);
      if (!ahead.has(key))
        ahead.set(
          key,
          store.get(key).catch(() => undefined),
        );
    }
    const stored: Stored | undefined = (await ahead.get(link.key)) ?? (await store.get(link.key));
    const manifest: Manifest | Problem['kind'] = checked(stored, link, manifestSchema);
    if (typeof manifest === 'string') {
      const kind = withExpiry(manifest, link, retentionDays, now);
      const message = `The manifest ${link.key} ${FAULTS[kind]}, so this run and all before it are left out.`;
      yield { link, problem: { runId: link.runId, key: link.key, kind, message } };
      return;
    }
    yield { link, manifest };
    ({ previous: link, retentionDays } = manifest);
  }
}

type ReadStep = Step & { report?: RunReport; problem?: Problem };

const REPORTS_IN_FLIGHT = 4;

/** In order, and never more than a few at once: the report of a large fleet takes megabytes. */
export function withReports(store: Store, steps: AsyncIterable<Step>, now: Date): AsyncIterable<ReadStep> {
  const read = async (step: Step): Promise<ReadStep> => {
    if (!('manifest' in step)) return step;
    const { report: entry, retentionDays, runId } = step.manifest;
    const report = checked(await store.get(entry.key), entry, runReportSchema);
    if (typeof report !== 'string') return { ...step, report };
    const kind = withExpiry(report, step.link, retentionDays, now);
    const message = `The report ${entry.key} ${FAULTS[kind]}, so nothing from this run is shown.`;
    return { ...step, problem: { runId, key: entry.key, kind, message } };
  };
  return pMapIterable(steps, read, { concurrency: REPORTS_IN_FLIGHT });
}

function checked<Value extends object>(
  stored: Stored | undefined,
  entry: FileEntry,
  schema: z.ZodType<Value>,
): Value | Problem['kind'] {
  if (!stored) return 'missing';
  if (sha256(stored.body) !== entry.sha256) return 'altered';
  try {
    return parseStored(stored.body, schema, entry.key);
  } catch (error) {
    if (isDamage(error)) return 'unreadable';
    throw error;
  }
}

function withExpiry(
  kind: Problem['kind'],
  { startedAt }: Link,
  retentionDays: number,
  now: Date,
): Problem['kind'] {
  return kind === 'missing' && Date.parse(startedAt) + retentionDays * DAY_MS <= now.getTime()
    ? 'expired'
    : kind;
}
