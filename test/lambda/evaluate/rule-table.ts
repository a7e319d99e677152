import type { Finding, Severity } from '../../../lambda/model/finding.ts';
import { buildSnapshot, CALLERS, failedProbe, type Caller, type Changes } from './build-snapshot.ts';
import { evaluate } from './with-shipped.ts';

interface Case<Given> {
  name: string;
  given: Given;
}

interface BadCase<Given> extends Case<Given> {
  severity: Severity;
  /** Words of the cause. */
  cause: string;
  /** Words of the advice. */
  advice?: string;
  /** The exact commands. Left out, there must be none. */
  commands?: string[];
}

interface Cases<Given> {
  bad: BadCase<Given>[];
  /** No finding of this rule. */
  good?: Case<Given>[];
  /** Healthy look-alikes: no finding at all. */
  quiet?: Case<Given>[];
}

/** What a `*.cases.ts` file exports by default, in a list. */
export interface RuleTable<Given = Changes> extends Cases<Given> {
  rule: string;
  title?: string;
  findingsOf: (given: Given) => Finding[];
}

function findingsOf(changes: Changes) {
  const { findings, coverage } = evaluate(buildSnapshot(changes));
  // A rule that throws gives no finding, which must not count as a pass.
  expect(coverage.gaps.filter(({ reason }) => reason.startsWith('the rule threw'))).toEqual([]);
  return findings;
}

export function ruleTable(rule: string, cases: Cases<Changes>): RuleTable[] {
  return [{ rule, findingsOf, ...cases }];
}

interface TargetCase extends Omit<BadCase<Changes>, 'commands'> {
  commands?: string[] | ((caller: Caller) => string[]);
  only?: readonly Caller[];
}

/** Runs each case for a mutating, a validating and a conversion webhook. */
export function targetRuleTable(
  id: string,
  { bad, good = [], quiet = [] }: Omit<Cases<Changes>, 'bad'> & { bad: TargetCase[] },
): RuleTable[] {
  return CALLERS.map((caller) => {
    const calledBy = (each: Case<Changes>) => ({ ...each, given: { caller, ...each.given } });
    return {
      rule: `${caller === 'conversion' ? 'conversion' : 'webhook'}-${id}`,
      title: caller,
      findingsOf,
      bad: bad
        .filter(({ only = CALLERS }) => only.includes(caller))
        .map(({ given, commands, ...expected }) => ({
          ...expected,
          // A broken target breaks the probe too, unless the case says otherwise.
          given: { caller, probe: failedProbe('conversion webhook failed'), ...given },
          commands: typeof commands === 'function' ? commands(caller) : commands,
        })),
      good: good.map(calledBy),
      quiet: quiet.map(calledBy),
    };
  });
}

/** The command that changes the base snapshot's Service reference. */
export const patching = (fields: string) => (caller: Caller) => [
  caller === 'conversion'
    ? `kubectl patch crd/widgets.example.com --type=merge -p '{"spec":{"conversion":{"webhook":{"clientConfig":{"service":${fields}}}}}}'`
    : `kubectl patch ${caller}webhookconfiguration/billing -p '{"webhooks":[{"name":"check.example.com","clientConfig":{"service":${fields}}}]}'`,
];
