import { EXIT } from '../exit-codes.ts';
import type { Prediction } from './predict.ts';

export type Readiness = 'ready' | 'not ready' | 'unknown';

export interface PreflightReport {
  schemaVersion: 1;
  /** Of all the clusters together, as the exit code gives it. */
  readiness: Readiness;
  notes: string[];
  clusters: (Prediction & { readiness: Readiness })[];
}

export const READINESS_ORDER = ['not ready', 'unknown', 'ready'] as const;

export function readinessOf(code: number): Readiness {
  if (code === EXIT.clean) return 'ready';
  return code === EXIT.findings ? 'not ready' : 'unknown';
}
