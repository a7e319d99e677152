import { InputError } from '../errors.ts';
import { signatureKey } from '../evidence/layout.ts';
import { listRunIds, manifestOfRun, type StoredManifest } from '../evidence/runs.ts';
import type { Ledger, Tracked } from '../model/ledger.ts';
import type { Link } from '../model/manifest.ts';
import { runReportSchema, type RunReport } from '../model/run-report.ts';
import { getJson, NewerFormat, type Store } from '../store/store.ts';

/** Each part is absent if the file that holds it is damaged or gone. */
interface Salvaged {
  head?: Link;
  ledger?: Ledger;
}

/** What the evidence can tell of a state that is lost. Undefined if no other run has left any. */
export async function salvage(store: Store, runId: string): Promise<Salvaged | undefined> {
  let head: Link | undefined;
  try {
    const newest = await newestOfOthers(store, runId);
    if (!newest) return undefined;
    head = newest.link;
    const report = await getJson(store, newest.manifest.report.key, runReportSchema);
    return { head, ledger: report && inDoubt(report) };
  } catch (error) {
    // Damaged evidence must not stop the alerts. A store that cannot be read must.
    if (error instanceof InputError && !(error instanceof NewerFormat)) return { head };
    throw error;
  }
}

/** A later run counts, so that a late one cannot fork the chain. One that failed before it was signed does not. */
async function newestOfOthers(store: Store, runId: string): Promise<StoredManifest | undefined> {
  for (const candidate of (await listRunIds(store)).reverse()) {
    const found = candidate === runId ? undefined : await manifestOfRun(store, candidate);
    if (found && !(await lacksSignature(store, found))) return found;
  }
  return undefined;
}

async function lacksSignature(store: Store, { manifest, link }: StoredManifest): Promise<boolean> {
  return manifest.signedWith !== undefined && !(await store.get(signatureKey(link.key)));
}

/** The outbox is lost, so what that run opened or closed is taken as not yet told. */
function inDoubt({ ledger, closed }: RunReport): Ledger {
  const reopened = closed.map(({ outcome, closedAt, ...tracked }): Tracked => ({
    ...tracked,
    change: 'unverified',
  }));
  const open = [...ledger.open, ...reopened].map((tracked) => ({
    ...tracked,
    routes: Object.fromEntries(
      Object.entries(tracked.routes).map(([route, memory]) => [route, { ...memory, inDoubt: true }]),
    ),
  }));
  return { ...ledger, open };
}
