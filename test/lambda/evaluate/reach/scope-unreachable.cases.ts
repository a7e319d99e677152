import { scopeFinding } from '../../../../lambda/evaluate/rules/reach/scope-unreachable.ts';
import type { ScopeFailure } from '../../../../lambda/model/scope.ts';
import type { RuleTable } from '../rule-table.ts';

const findingsOf = (failure: ScopeFailure) => [scopeFinding(failure)];
const account = (code: string, error = 'refused') => ({ account: '111111111111', code, error });
const region = (code: string, error?: string) => ({ ...account(code, error), region: 'eu-west-1' });
const high = (name: string, given: ScopeFailure, cause: string) => ({
  name,
  given,
  cause,
  severity: 'high' as const,
});

export default [
  {
    rule: 'account-unreachable',
    findingsOf,
    bad: [
      high('a role that cannot be assumed', account('AccessDenied'), 'cannot be assumed'),
      high('expired credentials', account('ExpiredToken'), 'no valid AWS credentials'),
      high('throttling', account('Throttling'), 'throttled'),
    ],
    good: [{ name: 'a failure in one region', given: region('AccessDeniedException') }],
  },
  {
    rule: 'region-unreachable',
    findingsOf,
    bad: [
      high('a role that may not list', region('AccessDeniedException'), 'may not list'),
      high(
        'a denial by the organization',
        region('AccessDeniedException', 'in a service control policy'),
        'service control policy',
      ),
      high('a region that is not enabled', region('UnrecognizedClientException'), 'not enabled'),
      high('any other error', region('ECONNRESET'), 'A call to AWS failed'),
    ],
    good: [{ name: 'a failure of the whole account', given: account('AccessDenied') }],
  },
] satisfies RuleTable<ScopeFailure>[];
