import type { Finding } from './finding.ts';
import type { Closed, KnownCluster, News, Place, Tracked } from './ledger.ts';
import type { ClusterResult } from './result.ts';
import type { Route } from './route.ts';
import type { Hub, SilenceBrief } from './silence.ts';

export type In<Item> = Item & { cluster: KnownCluster | undefined };

export type Raised = In<{
  news: News | 'weakened';
  finding: Finding;
  place: Place;
  firstSeen: string;
  /** The id under which the route knows it, if that is not its own. */
  key?: string;
}>;

/** What one route is notified of after one run, before it is put in any channel's form. */
export interface Digest {
  route: Route;
  /** The route's own clusters. */
  clusters: Pick<ClusterResult, 'status' | 'logOnly'>[];
  raised: Raised[];
  /** `keys` are the ids under which the route knows one, if not its own, less those that an open finding shares. */
  closed: In<Closed & { keys?: string[] }>[];
  /**
   * Still broken, but silenced since the route was notified: close its page. Each is listed once, and is not in `stillOpen`.
   * It comes back in `raised`, as `unsuppressed`, if the silence ends first, and otherwise in `closed`. `keys` are as there.
   */
  silenced: In<Tracked & { silence: SilenceBrief; keys?: string[] }>[];
  /** What the route was notified of earlier. It is listed only in a reminder. */
  stillOpen: In<Tracked>[];
  isReminder: boolean;
}

/** What every digest of a run shares. */
export interface RunInfo {
  fleet: string;
  runId: string;
  startedAt: string;
  reportLocation: string;
  /** Where a person signed in to AWS opens the run's HTML report. Absent for a store in a folder. */
  reportUrl?: string;
  /** For the command that silences an alert. A test message has none. */
  hub?: Hub;
  /** Trouble with the auditor itself. It is sent even when nothing has changed. */
  warnings: string[];
  /** Added to a digest that is sent anyway. */
  footnotes: string[];
}
