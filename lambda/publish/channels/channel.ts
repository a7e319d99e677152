import type { Config } from '../../config/config.ts';
import type { NonEmpty } from '../../lists.ts';
import type { Digest, Raised, RunInfo } from '../../model/digest.ts';
import type { Finding } from '../../model/finding.ts';
import type { Message } from '../../model/message.ts';
import type { Route } from '../../model/route.ts';

export interface SendOptions {
  route: Route;
  config: Partial<Config>;
  /** Where a secret given by name is looked for. The default is the SDK's region. */
  homeRegion?: string;
}

export type TestRun = Pick<RunInfo, 'fleet' | 'runId' | 'startedAt'>;

export type Channel = (DigestForm | EventForm | IncidentForm) & {
  /** The most messages that one `send` takes. */
  batchSize: number;
  /** The most that one run sends over a route, so that a slow service cannot use up the run. The rest wait. */
  mostPerRun?: number;
  /** Throws unless every message was accepted: `Refused` if no retry could help. */
  send: (destination: string, messages: Message[], options: SendOptions) => Promise<void>;
  /** Why nobody would receive a message. While there is a reason, the route's messages are held. */
  whyUnreceived?: (destination: string, isSpare: boolean) => Promise<string | undefined>;
  /** Whether `send` only hands messages to a forwarder. */
  isQueued?: (config: Config) => boolean;
  testMessage: (route: Route, run: TestRun) => Message;
  /** What `test-alert` adds, where an outcome does not prove that the message arrived. */
  caveat?: { outcome: 'accepted' | 'queued'; text: string };
};

/** For people: one message a run, which absorbs the one that still waits. */
interface DigestForm {
  render: (digest: Digest, run: RunInfo) => Partial<Message>;
}

/** For machines: one message for each thing that opens or ends. `findings` are the run's, by id. */
interface EventForm {
  events: (digest: Digest, run: RunInfo, findings: ReadonlyMap<string, Finding>) => Message[];
}

/** For those on call: one incident for each cause. `send` also gets each resolve, which has a `trail`. */
interface IncidentForm {
  page: (key: string, findings: NonEmpty<Raised>, digest: Digest, run: RunInfo) => string;
}

/** The service will never take these messages, and has accepted the rest of their batch. */
export class Refused extends Error {
  /** Each names what was refused, and why. */
  readonly reasons: string[];

  constructor(reasons: string[]) {
    super(reasons.join('; '));
    this.reasons = reasons;
  }
}
