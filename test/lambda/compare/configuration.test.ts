import { buildSnapshot, bundleOf, unread, type Changes } from '../evaluate/build-snapshot.ts';
import { configurationChanges } from '../evaluate/with-shipped.ts';

const RULE = { operations: ['CREATE'], apiGroups: ['apps'], apiVersions: ['v1'], resources: ['deployments'] };
const ruled = (...rules: object[]): Changes => ({
  webhooks: [{ rules: rules.map((each) => ({ ...RULE, ...each })) }],
});
const selecting = (operator: string, ...values: string[]): Changes => ({
  webhooks: [{ namespaceSelector: { matchExpressions: [{ key: 'team', operator, values }] } }],
});
const named = (...names: string[]): Changes => ({ webhooks: names.map((name) => ({ name })) });
const changesOf = (before: Changes, after: Changes) =>
  configurationChanges(buildSnapshot(before), buildSnapshot(after));
const kindsOf = (before: Changes, after: Changes) => changesOf(before, after).map(({ change }) => change);
const rotated = { caBundle: await bundleOf([-1, 365]) };

test.each<[string, Changes, Changes, string]>([
  ['webhook-added', named('a'), named('a', 'b'), 'failurePolicy Fail; CREATE example.com/* widgets'],
  ['webhook-removed', named('a', 'b'), named('a'), 'failurePolicy Fail'],
  ['failure-policy', {}, { webhooks: [{ failurePolicy: 'Ignore' }] }, 'from Fail to Ignore'],
  ['webhook-target', {}, { reference: { port: 8443 } }, 'to Service billing/hook:8443'],
  [
    'conversion-target',
    { caller: 'conversion' },
    { caller: 'conversion', reference: { name: 'new' } },
    'to Service billing/new',
  ],
  ['storage-version', {}, { storage: 'v2' }, 'from v1 to v2'],
])('records %s', (change, before, after, detail) => {
  expect(changesOf(before, after)).toMatchObject([{ change, detail: expect.stringContaining(detail) }]);
});

test.each<[string, Changes, Changes]>([
  ['an operation', ruled({}), ruled({ operations: ['CREATE', 'DELETE'] })],
  ['a wildcard group', ruled({}), ruled({ apiGroups: ['*'] })],
  ['a version', ruled({}), ruled({ apiVersions: ['v1', 'v2'] })],
  ['subresources', ruled({ resources: ['pods/exec'] }), ruled({ resources: ['pods/*'] })],
  ['cluster-scoped objects', ruled({ scope: 'Namespaced' }), ruled({})],
  ['a selected value', selecting('In', 'a'), selecting('In', 'a', 'b')],
  ['a value no longer excluded', selecting('NotIn', 'a', 'b'), selecting('NotIn', 'a')],
  ['a dropped condition', { webhooks: [{ matchConditions: [{ name: 'c', expression: 'false' }] }] }, {}],
])('%s widens the scope, and the way back narrows it', (_, narrow, wide) => {
  expect(kindsOf(narrow, wide)).toEqual(['scope-widened']);
  expect(kindsOf(wide, narrow)).toEqual(['scope-narrowed']);
});

test.each<[string, Changes, Changes]>([
  ['a rotated CA', {}, { clientConfig: rotated }],
  ['a rotated conversion CA', { caller: 'conversion' }, { caller: 'conversion', clientConfig: rotated }],
  ['reordered webhooks', named('a', 'b'), named('b', 'a')],
  ['reordered rules', ruled({}, { resources: ['pods'] }), ruled({ resources: ['pods', 'deployments'] })],
  ['reordered values', selecting('In', 'a', 'b'), selecting('In', 'b', 'a')],
  ['an entry under a wildcard', ruled({ resources: ['*'] }), ruled({ resources: ['*'] }, {})],
  ['a list that could not be read', {}, { snapshot: { validating: unread('list'), crds: unread('list') } }],
])('%s is no drift', (_, before, after) => {
  expect([...kindsOf(before, after), ...kindsOf(after, before)]).toEqual([]);
});
