import { selectsCluster } from '../../lambda/compare/suppressions.ts';
import { InputError } from '../../lambda/errors.ts';
import { RULES } from '../../lambda/evaluate/registry.ts';
import { matchesGlob } from '../../lambda/glob.ts';
import { unique } from '../../lambda/lists.ts';
import { findingsOf } from '../../lambda/model/run-report.ts';
import type { Selector } from '../../lambda/model/silence.ts';
import { describeSuppression } from '../../lambda/render/suppression.ts';
import { inWords } from '../../lambda/text.ts';
import type { SelectorOptions } from '../usage/on-call.ts';
import type { LastRun } from './last-run.ts';

/** One selector for each `--cluster`. None if ids were given instead. */
export function selectorsOf(ids: string[], { rule, cluster, resource, tag }: SelectorOptions): Selector[] {
  const hasSelector = [rule, resource, ...cluster, ...tag].some((value) => value !== undefined);
  if (hasSelector === ids.length > 0)
    throw new InputError(
      'give either ids, which "status" lists, or any of --rule, --cluster, --resource and --tag',
    );
  if (!hasSelector) return [];
  const shared = { rule, resource, tags: tag.length > 0 ? Object.fromEntries(tag) : undefined };
  return cluster.length > 0 ? unique(cluster).map((name) => ({ ...shared, cluster: name })) : [shared];
}

/** A selector may be set ahead of a fault, but not for a rule or cluster that does not exist. */
export function checkSelector({ rule, cluster, tags }: Selector, { report, open }: LastRun): void {
  const rules = [...RULES.map(({ id }) => id), ...open.map((each) => each.rule)];
  if (rule !== undefined && !rules.some((id) => matchesGlob(rule, id)))
    throw new InputError(`--rule: no rule matches ${rule}`);
  if ((cluster ?? tags) && !report.ledger.clusters.some((each) => selectsCluster({ cluster, tags }, each)))
    throw new InputError(`no known cluster matches ${describeSuppression({ cluster, tags })}`);
}

export function checkOpen(ids: string[], { report, open }: LastRun): void {
  const unknown = ids.filter((id) => !open.some((each) => each.id === id));
  if (unknown.length > 0)
    throw new InputError(
      `no open finding has the id ${inWords(unknown)}, as of the run of ${report.startedAt}; "status" lists what is open`,
    );
}

/** Adds the findings that share a cause with these. With a route, only those that it was notified of. */
export function withSameCause(
  ids: string[],
  route: string | undefined,
  { report, full, open }: LastRun,
): string[] {
  const causeOf = new Map([full, report].flatMap(findingsOf).map(({ id, cause }) => [id, cause]));
  const unchecked = ids.filter((id) => !causeOf.has(id));
  if (unchecked.length > 0)
    throw new InputError(
      `--same-cause: the last run did not check ${inWords(unchecked)}, so it has no cause to go by`,
    );
  const notified = open.filter(({ routes }) => route === undefined || routes[route]?.told);
  if (notified.length === 0) throw new InputError(`--route: nothing open was sent to ${route ?? ''}`);
  const causes = new Set(ids.map((id) => causeOf.get(id)));
  return [...ids, ...notified.map(({ id }) => id).filter((id) => causes.has(causeOf.get(id)))];
}
