import { EXIT } from '../usage/exit-codes.ts';
import type { Prediction } from './predict.ts';

export type Readiness = 'ready' | 'not ready' | 'unknown';

export interface PreflightReport {
  schemaVersion: 1;
  /** Of all the clusters together, as the exit code gives it. */
  readiness: Readiness;
  notes: string[];
  clusters: (Prediction & { readiness: Readiness })[];
}

export const VERDICT_ORDER = ['not ready', 'unknown', 'ready', 'nothing checked'] as const;

export type Verdict = (typeof VERDICT_ORDER)[number];

/** What people are told. A change that touches nothing passes, but was not found to be ready. */
export function verdictOf({
  readiness,
  isConcerned,
}: {
  readiness: Readiness;
  isConcerned: boolean;
}): Verdict {
  return readiness === 'ready' && !isConcerned ? 'nothing checked' : readiness;
}

export function readinessOf(code: number): Readiness {
  if (code === EXIT.clean) return 'ready';
  return code === EXIT.findings ? 'not ready' : 'unknown';
}
