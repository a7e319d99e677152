import { signatureKey } from '../evidence/layout.ts';
import { isDamage, newestManifest } from '../evidence/runs.ts';
import type { Ledger, Tracked } from '../model/ledger.ts';
import type { Link } from '../model/manifest.ts';
import { runReportSchema, type RunReport } from '../model/run-report.ts';
import { getJson, type Store } from '../store/store.ts';

/** Each part is absent if the file that holds it is damaged or gone. */
interface Salvaged {
  head?: Link;
  ledger?: Ledger;
}

/** What the evidence shows of a state that is lost. Undefined if no other run has left any. */
export async function salvage(store: Store, runId: string): Promise<Salvaged | undefined> {
  let head: Link | undefined;
  try {
    // A later run counts, so that a late one cannot fork the chain. One that failed before it was signed does not.
    const newest = await newestManifest(store, {
      except: runId,
      counts: async ({ manifest, link }) =>
        manifest.signedWith === undefined || (await store.get(signatureKey(link.key))) !== undefined,
    });
    if (!newest) return undefined;
    head = newest.link;
    const report = await getJson(store, newest.manifest.report.key, runReportSchema);
    return { head, ledger: report && inDoubt(report) };
  } catch (error) {
    // Damaged evidence must not stop the alerts. A store that cannot be read must.
    if (isDamage(error)) return { head };
    throw error;
  }
}

/** The outbox is lost, so what that run opened or closed is taken as not yet sent. */
function inDoubt({ ledger, closed }: RunReport): Ledger {
  const reopened = closed.map(({ outcome, noLongerSeen, closedAt, ...tracked }): Tracked => ({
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
