import { unique } from '../lists.ts';
import { ruleMatches, type RequestKind } from '../model/admission.ts';
import type { LabelSelector } from '../model/snapshot/metadata.ts';
import type { Webhook } from '../model/snapshot/webhook.ts';
import { inWords } from '../text.ts';

const MOST_NAMED = 8;

/** One kind of request that a rule matches. Any part can be `*`. */
type Match = Required<RequestKind>;

/** One thing that a request must satisfy. With `values`, any one of them will do. */
interface Condition {
  text: string;
  values?: string[];
}

/** What `wider` matches that `narrower` does not. Order, and entries under a wildcard, make no difference. */
export function scopeDifference(
  wider: Webhook,
  narrower: Webhook,
  matches: string,
  requires: string,
): string {
  // A policy engine has thousands of matches, and nearly all are as they were.
  const same = new Set(matchesOf(narrower).map(describe));
  const operations = matchesOf(wider)
    .filter((match) => !same.has(describe(match)) && !narrower.rules.some((rule) => ruleMatches(rule, match)))
    .map(describe);
  const kept = conditionsOf(wider);
  const conditions = conditionsOf(narrower)
    .filter((condition) => !kept.some((other) => implies(other, condition)))
    .map(({ text, values }) => (values ? `${text} ${values.join(',')}` : text));
  return [
    operations.length > 0 ? `${matches} ${inWords(unique(operations), MOST_NAMED)}` : '',
    conditions.length > 0 ? `${requires} ${inWords(conditions, MOST_NAMED)}` : '',
  ]
    .filter(Boolean)
    .join('; ');
}

/** As in "CREATE apps/v1 deployments". */
export function operationsOf(webhook: Webhook): string[] {
  return unique(matchesOf(webhook).map(describe));
}

function describe({ operation, group, version, resource, scope }: Match): string {
  return `${operation} ${group || 'core'}/${version} ${resource}${scope === '*' ? '' : ` (${scope})`}`;
}

function matchesOf({ rules }: Webhook): Match[] {
  return rules.flatMap(({ operations, apiGroups, apiVersions, resources, scope }) =>
    operations.flatMap((operation) =>
      apiGroups.flatMap((group) =>
        apiVersions.flatMap((version) =>
          resources.map((resource) => ({ operation, group, version, resource, scope })),
        ),
      ),
    ),
  );
}

function implies(strict: Condition, loose: Condition): boolean {
  return strict.text === loose.text && (strict.values ?? []).every((value) => loose.values?.includes(value));
}

function conditionsOf({ namespaceSelector, objectSelector, matchConditions }: Webhook): Condition[] {
  const of = (subject: string, { matchLabels, matchExpressions }: LabelSelector): Condition[] => [
    ...Object.entries(matchLabels).map(([key, value]) => ({ text: `${subject} ${key} In`, values: [value] })),
    ...matchExpressions.flatMap(({ key, operator, values }): Condition[] => {
      const text = `${subject} ${key} ${operator}`;
      // Each excluded value is a condition of its own, so that adding one is only a narrowing.
      if (operator === 'NotIn') return values.map((value) => ({ text: `${text} ${value}` }));
      return [{ text, values: operator === 'In' ? values.toSorted() : undefined }];
    }),
  ];
  return [
    ...of('namespace', namespaceSelector),
    ...of('object', objectSelector),
    ...matchConditions.map(({ expression }) => ({ text: expression })),
  ];
}
