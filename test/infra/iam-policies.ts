import assert from 'node:assert/strict';
import type { Deployment } from './deploy-in-lab.ts';
import type { IamRequest } from './iam-requests.ts';

type OneOrMany = string | string[];

interface Statement {
  Effect: 'Allow' | 'Deny';
  Action: OneOrMany;
  Resource?: OneOrMany;
  Principal?: { AWS?: OneOrMany };
  Condition?: Record<string, Record<string, OneOrMany>>;
}

type Roles = Record<string, { trust: Statement[]; statements: Statement[] }>;

/** The policies of each role in these stacks, by its ARN. */
export function rolesOf(stacks: Deployment[]): Roles {
  const entries = stacks.flatMap(({ resources }) =>
    resources('AWS::IAM::Role').map(({ arn, ref, AssumeRolePolicyDocument, Policies = [] }) => {
      const attached = resources('AWS::IAM::Policy').filter(({ Roles }) => Roles.includes(ref));
      const statements = [...Policies, ...attached].flatMap(({ PolicyDocument }) => PolicyDocument.Statement);
      return [arn, { trust: AssumeRolePolicyDocument.Statement, statements }];
    }),
  );
  return Object.fromEntries(entries);
}

/** A line for each request that the caller's policies, or the trust policy of the role it assumes, would refuse. */
export function deniedRequests(requests: IamRequest[], roles: Roles) {
  const denied = requests.filter((request) => {
    const { principal, action, resource } = request;
    const own = roles[principal].statements.filter(({ Resource }) => isLike(resource, Resource));
    if (!allows(own, request)) return true;
    if (action !== 'sts:AssumeRole') return false;
    const names = [principal, principal.replace(/:role\/.*/, ':root')];
    const trust = roles[resource].trust.filter(({ Principal }) =>
      names.some((name) => isLike(name, Principal?.AWS)),
    );
    return !allows(trust, request);
  });
  return [...new Set(denied.map(({ principal, action, resource }) => `${principal} ${action} ${resource}`))];
}

function allows(statements: Statement[], { principal, action, context }: IamRequest) {
  const known = { 'aws:PrincipalArn': principal, ...context };
  const applying = statements.filter(
    ({ Action, Condition = {} }) => isLike(action, Action) && holds(Condition, known),
  );
  return applying.length > 0 && applying.every(({ Effect }) => Effect === 'Allow');
}

function holds(condition: NonNullable<Statement['Condition']>, known: Record<string, string | undefined>) {
  return Object.entries(condition).every(([operator, tests]) =>
    Object.entries(tests).every(([key, expected]) => {
      assert.match(operator, /^(Arn|String)(Equals|Like)$/);
      const value = known[key];
      if (value === undefined) return false;
      return operator === 'StringEquals' ? [expected].flat().includes(value) : isLike(value, expected);
    }),
  );
}

function isLike(value: string, patterns: OneOrMany = []) {
  return [patterns].flat().some((pattern) => {
    const source = pattern
      .replace(/[.+^${}()|[\]\\]/g, '\\$&')
      .replaceAll('*', '.*')
      .replaceAll('?', '.');
    return new RegExp(`^${source}$`).test(value);
  });
}
