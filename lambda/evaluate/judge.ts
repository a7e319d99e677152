import { messageOf } from '../errors.ts';
import { groupBy, unique, type NonEmpty } from '../lists.ts';
import { worstFirst, type Evidence, type Finding, type Resource } from '../model/finding.ts';
import type { Gap } from '../model/result.ts';
import { UnreadSource } from '../model/snapshot/source.ts';
import { findingId } from './analysis/finding-id.ts';
import type { Chain, Context, Problem, Suite } from './analysis/rule.ts';

export interface Judgement {
  findings: Finding[];
  gaps: Gap[];
  /** One entry for each verdict given. */
  checked: { rule: string; resource: Resource }[];
}

interface Fired {
  rule: string;
  resource: Resource;
  problem: Problem;
}

/** Pauses after each subject. */
export function* judge<Subject extends { resource: Resource }>(
  suite: Suite<Subject>,
  context: Context,
): Generator<void, Judgement> {
  const judgement: Judgement = { findings: [], gaps: [], checked: [] };
  let subjects: Subject[];
  try {
    subjects = suite.subjects(context.snapshot);
  } catch (error) {
    return {
      ...judgement,
      gaps: [
        notRun(
          suite.chains.flat().map(({ id }) => id),
          error,
        ),
      ],
    };
  }

  const fired: Fired[] = [];
  for (const subject of subjects) {
    fired.push(...suite.chains.flatMap((chain) => oneFinding(runChain(chain, subject, context, judgement))));
    yield;
  }
  // The webhooks of one configuration are judged one by one, but the configuration is the resource.
  const findings = groupBy(fired, ({ rule, resource }) => `${rule} ${resource.name}`).map((same): Finding => {
    const [{ rule, resource }] = same;
    const id = findingId(context.snapshot.cluster.id, rule, resource);
    return { id, rule, audit: suite.audit, resource, ...merged(same) };
  });
  return { ...judgement, findings };
}

function runChain<Subject extends { resource: Resource }>(
  chain: Chain<Subject>,
  subject: Subject,
  context: Context,
  { gaps, checked }: Judgement,
): Fired[] {
  const { resource } = subject;
  const fired: Fired[] = [];
  for (const { id, check } of chain) {
    try {
      const verdict = check(subject, context);
      if (verdict && 'notTested' in verdict) {
        gaps.push({ rules: [id], resource, status: 'not-tested', reason: verdict.notTested });
        continue;
      }
      checked.push({ rule: id, resource });
      if (verdict) fired.push({ rule: id, resource, problem: verdict });
    } catch (error) {
      gaps.push({ ...notRun([id], error), resource });
    }
  }
  return fired;
}

function notRun(rules: string[], error: unknown): Gap {
  const reason = error instanceof UnreadSource ? error.message : `the rule threw: ${messageOf(error)}`;
  return { rules, status: 'not-run', reason };
}

function oneFinding(fired: Fired[]): Fired[] {
  const [first, ...others] = fired.toSorted((a, b) => worstFirst(a.problem, b.problem));
  if (!first) return [];
  const isNew = ({ field }: Evidence): boolean =>
    !first.problem.evidence.some((seen) => seen.field === field);
  const evidence = [
    ...first.problem.evidence,
    ...others
      .filter(({ problem }) => problem.evidence.some(isNew) || problem.severity === first.problem.severity)
      .flatMap(({ problem }) => [{ field: 'also', value: problem.summary }, ...problem.evidence]),
  ];
  return [{ ...first, problem: { ...first.problem, evidence } }];
}

function merged(same: NonEmpty<Fired>): Problem {
  const problems = same.map(({ problem }) => problem).sort(worstFirst);
  const worst = problems[0] ?? same[0].problem;
  const joined = (texts: (string | undefined)[]): string => unique(texts.filter(Boolean)).join(' ');
  const alike = problems.filter(({ severity }) => severity === worst.severity);
  return {
    severity: worst.severity,
    summary: joined(problems.map(({ summary }) => summary)),
    cause: joined(problems.map(({ cause }) => cause)),
    impact: joined(alike.slice(0, 3).map(({ impact }) => impact)),
    evidence: unique(
      problems.flatMap(({ evidence }) => evidence),
      ({ field, value }) => `${field}=${value}`,
    ),
    fix: {
      ...worst.fix,
      commands: unique(problems.flatMap(({ fix }) => fix.commands)),
      advice: joined(problems.map(({ fix }) => fix.advice)) || undefined,
    },
  };
}
