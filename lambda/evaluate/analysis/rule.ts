import type { Audit, Finding, Resource } from '../../model/finding.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';

export interface Context {
  snapshot: Snapshot;
  now: Date;
}

export type Problem = Omit<Finding, 'id' | 'rule' | 'audit' | 'resource'>;

export interface NotTested {
  notTested: string;
}

/** `undefined` is a pass. */
export type Verdict = Problem | NotTested | undefined;

export interface RuleText {
  id: string;
  title: string;
  /** The severities it can give, and when. */
  severity: string;
  description: string;
}

export interface Rule<Subject> extends RuleText {
  check: (subject: Subject, context: Context) => Verdict;
}

/**
 * Rules that may be seeing one fault from different sides, causes before symptoms. Of those that
 * fire on a subject, the first of the worst severity names the finding and takes the others' evidence.
 */
export type Chain<Subject> = readonly Rule<Subject>[];

export interface Suite<Subject extends { resource: Resource }> {
  audit: Audit;
  subjects: (snapshot: Snapshot) => Subject[];
  chains: readonly Chain<Subject>[];
}

export function notTested(reason: string): NotTested {
  return { notTested: reason };
}
