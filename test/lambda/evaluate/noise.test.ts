import { read } from '../../../lambda/model/snapshot/source.ts';
import { buildSnapshot, deployment, failedProbe, type Changes } from './build-snapshot.ts';
import { evaluate } from './with-shipped.ts';

/** Copies of the base snapshot's configuration, all calling the same Service. */
function configurations(names: string[], changes: Changes) {
  const snapshot = buildSnapshot(changes);
  const [base] = snapshot.validating.value;
  const copies = names.map((name) => ({ ...base, metadata: { ...base.metadata, name } }));
  return evaluate({ ...snapshot, validating: read(copies) }).findings;
}

function forbiddenCrds(names: string[]) {
  const snapshot = buildSnapshot({ caller: 'conversion', probe: failedProbe('forbidden', 'forbidden') });
  const [base] = snapshot.crds.value;
  return evaluate({
    ...snapshot,
    crds: read(names.map((name) => ({ ...base, metadata: { ...base.metadata, name } }))),
    readProbes: names.map((crd) => ({ ...snapshot.readProbes[0], crd })),
  });
}

test('one Deployment behind many configurations is one finding, whatever their order', () => {
  const single = { workloads: [deployment(1)] };
  const findings = configurations(['c', 'a', 'b'], single);
  expect(findings).toMatchObject([
    { rule: 'webhook-single-replica', id: configurations(['a'], single)[0].id },
  ]);
  expect(findings[0].evidence.filter(({ field }) => field === 'also on').map(({ value }) => value)).toEqual([
    'ValidatingWebhookConfiguration/b',
    'ValidatingWebhookConfiguration/c',
  ]);
});

test('findings that alert stay one for each configuration', () => {
  const findings = configurations(['a', 'b'], { clientConfig: { caBundle: '' } });
  expect(findings.map(({ severity, resource }) => `${severity} ${resource.name}`)).toEqual([
    'critical a',
    'critical b',
  ]);
});

test('a CRD needs a CA only once it has a second version, served or stored', () => {
  const rulesOf = (changes: Changes) =>
    evaluate(
      buildSnapshot({ caller: 'conversion', clientConfig: { caBundle: '' }, ...changes }),
    ).findings.map(({ rule }) => rule);
  expect(rulesOf({ served: ['v1'] })).toEqual([]);
  expect(rulesOf({ served: ['v1', 'v2'] })).toContain('conversion-ca-empty');
  expect(rulesOf({ served: ['v1'], unserved: ['v0'], storedVersions: ['v0', 'v1'] })).toContain(
    'conversion-ca-empty',
  );
});

test("one operator's missing grants are one finding", () => {
  expect(forbiddenCrds(['gadgets.example.com', 'widgets.example.com']).findings).toMatchObject([
    { rule: 'conversion-probe-not-granted', severity: 'low' },
  ]);
});

test('a grant that the standard role leaves out on purpose is only information', () => {
  const { findings, coverage } = forbiddenCrds(['secretstores.external-secrets.io']);
  expect(coverage.gaps).toContainEqual(expect.objectContaining({ status: 'not-tested' }));
  expect(findings).toMatchObject([{ rule: 'conversion-probe-not-granted', severity: 'info' }]);
});
