import type { Severity } from '../../lambda/rules/finding.ts';
import { EXIT, exitCodeFor } from '../exit-codes.ts';
import type { Prediction } from './predict.ts';

export type Readiness = 'ready' | 'not ready' | 'unknown';

export interface PreflightReport {
  schemaVersion: 1;
  notes: string[];
  clusters: (Prediction & { readiness: Readiness })[];
}

export function readinessOf(prediction: Prediction, failOn: Severity): Readiness {
  const code = exitCodeFor([prediction], failOn);
  if (code === EXIT.clean) return 'ready';
  return code === EXIT.findings ? 'not ready' : 'unknown';
}
