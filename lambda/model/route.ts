import type { Severity } from './finding.ts';

/** Who hears of what. The top-level keys make routes too, so every channel is decided the same way. */
export interface Route {
  name: string;
  channel: 'email' | 'slack' | 'events';
  /** A topic's ARN, or the secret that holds a Slack webhook's URL. */
  destination: string | undefined;
  accounts?: string[];
  tags?: Record<string, string>;
  alertAt: Severity;
  afterRuns: number;
  remindEveryHours?: number;
}
