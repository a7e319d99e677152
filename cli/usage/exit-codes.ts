import { isAtLeast, type Severity } from '../../lambda/model/finding.ts';
import type { ClusterResult } from '../../lambda/model/result.ts';

export const EXIT = {
  clean: 0,
  findings: 1,
  wrongInput: 2,
  incomplete: 3,
  /** The command itself could not finish, as when SNS is down. */
  failed: 4,
} as const;

export function exitCodeFor(
  clusters: Pick<ClusterResult, 'status' | 'findings'>[],
  failOn: Severity,
): number {
  // "Could not look" is a finding too, but it has an exit code of its own.
  const faults = clusters.flatMap(({ findings }) => findings).filter(({ audit }) => audit !== 'reach');
  if (faults.some(({ severity }) => isAtLeast(severity, failOn))) return EXIT.findings;
  return clusters.every(({ status }) => status === 'audited') ? EXIT.clean : EXIT.incomplete;
}

export const VERDICT_EXIT = {
  intact: EXIT.clean,
  tampered: EXIT.findings,
  'signatures-not-checked': EXIT.incomplete,
};
