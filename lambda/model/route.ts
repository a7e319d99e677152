import type { Severity } from './finding.ts';

/** Who is notified of what. The top-level keys make routes too, so every channel is decided the same way. */
export interface Route {
  name: string;
  /** A key of the registry in `publish`. */
  channel: string;
  /** What the channel sends to, such as a topic's ARN or the secret that holds a webhook's URL. */
  destination: string | undefined;
  /** The service's endpoint, if it is not the usual one. */
  url?: string;
  /** It has left the configuration, and is used only to resolve its incidents. */
  isRemoved?: boolean;
  accounts?: string[];
  tags?: Record<string, string | string[]>;
  rules?: string[];
  namespaces?: string[];
  products?: string[];
  alertAt: Severity;
  afterRuns: number;
  remindEveryHours?: number;
}
