import { predict } from '../../../cli/preflight/predict.ts';
import { parseManifests } from '../../../cli/preflight/parse.ts';
import { findControllers } from '../../../lambda/collect/kubernetes/workloads.ts';
import { configurationChanges } from '../../../lambda/compare/configuration.ts';
import { evaluate } from '../../../lambda/evaluate/evaluate.ts';
import { weakenedProtections } from '../../../lambda/evaluate/rules/webhook/protection-weakened.ts';
import { validate } from '../../../lambda/input/validate.ts';
import { parseYaml } from '../../../lambda/input/yaml.ts';
import { read } from '../../../lambda/model/snapshot/source.ts';
import { requestedCatalogue } from '../../../lambda/products/deployed.ts';
import { crdSchemaFor, workloadSchemaFor } from '../../../lambda/products/derive.ts';
import { standardRbac } from '../../../lambda/products/rbac.ts';
import { recognise } from '../../../lambda/products/recognise.ts';
import { productSchema } from '../../../lambda/products/schema.ts';
import { renderGroup } from '../../../lambda/render/cause-group.ts';
import { buildSnapshot } from '../evaluate/build-snapshot.ts';
import { crds } from '../evaluate/operator/karpenter.ts';

const ledger = (yaml = '') => [
  validate(productSchema, parseYaml(`name: Ledger\nimage: ledger/operator\n${yaml}`, 'l.yaml'), 'l.yaml'),
];
const deployment = (image: string, { name = 'books', labels = {}, env = [] as object[] } = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name, namespace: 'billing', labels },
  spec: { template: { spec: { containers: [{ name: 'main', image, env }] } } },
});
const at = (release: string, options?) =>
  deployment(`mirror.example:5000/ledger/operator:${release}`, options);
const running = (workloads: object[], snapshot = {}) =>
  buildSnapshot({ snapshot: { controllers: read(workloads), ...snapshot } });
const manifestsOf = (objects: object[], catalogue) =>
  parseManifests([{ name: 'm.json', text: JSON.stringify(objects) }], 'billing', catalogue);
const STOP = 'stops: [{ release: "2.4", why: Only 2.4 serves both. }]';
const GONE = { validating: read([]) };

describe('a product file', () => {
  test.each([
    ['stops: [{ release: 2.40, why: x }]', 'stops[0].release: put it in quotes'],
    ['stop: []', 'did you mean "stops"'],
    ['configurations: [{ name: a, component: b }]', '"b" is not among the components'],
    ['crds: [{ name: secrets, holdsNoSecrets: true }]', 'needs the full name of a CRD'],
    ['crds: [{ name: "*.example.com", holdsNoSecrets: true }]', 'needs the full name of a CRD'],
  ])('is refused with %s', (yaml, message) => expect(() => ledger(yaml)).toThrow(message));

  test.each(['ledger/operator:2.3.1', 'ledger@sha256:0a', 'ghcr.io/ledger/operator', '/ledger', 'ledger/'])(
    'is refused with the image %s',
    (image) =>
      expect(() => validate(productSchema, { name: 'L', image }, 'l.yaml')).toThrow(
        'l.yaml: image: expected the end of a path',
      ),
  );
});

test("a collector uses what it knows of a newer hub's product", () => {
  const [known] = ledger(`${STOP}\ncrds: [{ name: a.example.com }]`);
  const newer = {
    ...known,
    later: 1,
    stops: [{ ...known.stops[0], later: 1 }],
    crds: [{ ...known.crds[0], later: {} }],
  };
  expect(requestedCatalogue([newer])[0]).toEqual(known);
  expect(() => requestedCatalogue([{ ...known, image: 1 }])).toThrow('update this collector');
});

test.each([
  ['', []],
  [STOP, [undefined]],
  [`${STOP}\nappName: ledger`, ['app.kubernetes.io/name in (ledger)']],
  [`${STOP}\nconfigurations: [{ name: absent }]`, []],
])('Deployments are listed only as far as needed (%#)', async (yaml, selectors) => {
  const asked: unknown[] = [];
  const client = async ({ query }) => (asked.push(query.labelSelector), '{"metadata":{},"items":[]}');
  await findControllers(client, ledger(yaml), buildSnapshot());
  expect(asked).toEqual(selectors);
});

describe('recognising', () => {
  const releaseOf = (workload: object, yaml?: string) =>
    recognise(ledger(yaml), workloadSchemaFor([]).parse(workload))?.release;
  const labels = { 'app.kubernetes.io/version': '3.1.0' };

  test('goes by whole parts at the end of the path', () => {
    expect(releaseOf(deployment('ledger/operator:v2.3.1@sha256:0a'))).toBe('2.3.1');
    expect(releaseOf(deployment('r.example/my-ledger/operator:2.3.1'))).toBeUndefined();
    expect(releaseOf(deployment('r.example/ledger/operator-ui:2.3.1'))).toBeUndefined();
  });

  test("prefers the tag to a chart's label, unless it is a date or the file says otherwise", () => {
    expect(releaseOf(at('1.9.0', { labels }))).toBe('1.9.0');
    expect(releaseOf(at('2026.1.5', { labels }), 'newest: "3.2"')).toBe('3.1.0');
    expect(releaseOf(at('1.9.0', { labels }), 'releaseFrom: { label: app.kubernetes.io/version }')).toBe(
      '3.1.0',
    );
  });

  test('keeps whether the switch is off, and no value of the environment', () => {
    const env = [
      { name: 'HOOKS', value: 'no' },
      { name: 'TOKEN', value: 'hunter2' },
    ];
    const kept = (workload: object) =>
      JSON.stringify(workloadSchemaFor(ledger('webhookSwitch: { env: HOOKS, off: "no" }')).parse(workload));
    expect(kept(at('2.3.0', { env }))).toContain('"webhooksOff":true');
    expect(kept(at('2.3.0', { env }))).not.toMatch(/HOOKS|hunter2/);
    expect(kept(deployment('other:1.0.0', { env }))).not.toContain('webhooksOff');
  });

  test('needs no pods where a CRD has the release', () => {
    const catalogue = ledger(
      `${STOP}\nreleaseFrom: { crdAnnotation: bundle }\ncrds: [{ name: "*.karpenter.sh" }]`,
    );
    const [crd] = crds(['v1']);
    const live = crdSchemaFor(catalogue).parse({
      ...crd,
      metadata: { ...crd.metadata, annotations: { bundle: 'v2.1.0' } },
    });
    expect(evaluate(running([], { crds: read([live]) }), catalogue).findings).toMatchObject([
      { rule: 'operator-next-step', product: { name: 'Ledger', release: '2.1.0' } },
    ]);
  });
});

describe('an upgrade', () => {
  const skips = (yaml: string, from: string, to: string) =>
    predict(running([at(from)]), manifestsOf([at(to)], ledger(yaml)), ledger(yaml)).findings.flatMap(
      ({ rule, severity }) => (rule === 'operator-upgrade-skips-step' ? severity : []),
    );

  test.each([
    [STOP, '2.3.0', '2.5.0', ['high']],
    [STOP, '2.3.0', '2.4.9', []],
    [STOP, '2.4.0', '2.40.0', []],
    ['minorsAtOnce: { limit: 1 }', '2.3.0', '2.5.0', ['high']],
    ['minorsAtOnce: { limit: 1, advised: true }', '2.3.0', '2.5.0', ['low']],
    ['minorsAtOnce: { limit: 1 }', '2.9.0', '3.0.1', []],
  ])('under %s from %s to %s', (yaml, from, to, expected) => expect(skips(yaml, from, to)).toEqual(expected));

  test('is held to its stop when it renames the workload, but a second install is not', () => {
    const rulesFor = (options) =>
      predict(
        running([at('2.3.0')]),
        manifestsOf([at('2.5.0', options)], ledger(STOP)),
        ledger(STOP),
      ).findings.map(({ rule }) => rule);
    expect(rulesFor({ name: 'renamed' })).toContain('operator-upgrade-skips-step');
    expect(rulesFor({ name: 'second', labels: { 'app.kubernetes.io/instance': 'second' } })).toEqual([]);
  });

  test.each([
    ['2.3.0', '2.5', '2.5'],
    ['latest', '2.5.0', 'latest'],
  ])('from %s to %s says that it was not checked', (from, to, tag) => {
    expect(
      predict(running([at(from)]), manifestsOf([at(to)], ledger(STOP)), ledger(STOP)).findings,
    ).toMatchObject([
      { rule: 'operator-release-unknown', cause: expect.stringContaining(`operator:${tag} `) },
    ]);
  });

  test('to a release that the file does not know says so', () => {
    const catalogue = ledger('newest: "2.4"');
    expect(
      predict(running([at('2.4.0')]), manifestsOf([at('2.5.0')], catalogue), catalogue).findings,
    ).toMatchObject([{ rule: 'operator-release-unknown', severity: 'info' }]);
  });

  test.each([
    ['manifests', 1],
    ['controller', 0],
  ])('that leaves out a configuration made by the %s has %i leftovers', (madeBy, count) => {
    const catalogue = ledger(`configurations: [{ name: billing, madeBy: ${madeBy} }]`);
    expect(
      predict(running([at('2.3.0')]), manifestsOf([at('2.4.0')], catalogue), catalogue).leftovers,
    ).toHaveLength(count);
  });
});

test('each revision is judged by its own release', () => {
  const revision = (release: string, rev: string) => at(release, { name: rev, labels: { rev } });
  const { findings } = evaluate(
    running([revision('2.4.0', 'new'), revision('2.3.0', 'old')]),
    ledger(`${STOP}\nrevisionLabel: rev`),
  );
  expect(findings).toMatchObject([{ resource: { name: 'billing/old' }, product: { release: '2.3.0' } }]);
});

test('a finding names the add-on behind its Service', () => {
  const broken = buildSnapshot({ workloads: [at('2.4.1')], clientConfig: { caBundle: '' } });
  const [finding] = evaluate(broken, ledger()).findings;
  expect(renderGroup([{ finding }])).toContain('Add-on   Ledger 2.4.1');
});

describe('between two runs', () => {
  const catalogue = ledger(
    'configurations: [{ name: billing, shipped: "<3.0.0", normalDrift: [failurePolicy] }]',
  );
  const before = running([at('2.4.0')]);

  test.each([
    ['still ships it', [at('2.5.0')], 1],
    ['is gone too', [], 1],
    ['no longer ships it', [at('3.0.0')], 0],
  ])('a configuration is removed and its add-on %s', (_, workloads, count) => {
    expect(weakenedProtections(before, running(workloads, GONE), [], catalogue)).toHaveLength(count);
    expect(configurationChanges(before, running(workloads, GONE), catalogue)).toHaveLength(1);
  });

  test('only the drift that the file calls normal is silent', () => {
    const after = buildSnapshot({ webhooks: [{ failurePolicy: 'Ignore' }] });
    expect([
      weakenedProtections(before, after, [], catalogue),
      configurationChanges(before, after, catalogue),
    ]).toEqual([[], []]);
    expect(configurationChanges(before, after, ledger())).toHaveLength(1);
  });
});

describe('the standard role', () => {
  const file = (more = '') =>
    ledger(
      `crds: [{ name: nodepools.karpenter.sh, holdsNoSecrets: true${more} }, { name: keys.example.com }]`,
    );

  test('grants only the kinds that hold no secrets', () => {
    const role = JSON.stringify(standardRbac(file()));
    expect(role).toContain('{"apiGroups":["karpenter.sh"],"resources":["nodepools"]');
    expect(role).not.toContain('example.com');
  });

  test('may lack a grant that came later, and the audit is still whole', () => {
    const [crd] = crds(['v1']);
    const refused = running([], {
      crds: read([crd]),
      readProbes: [{ crd: crd.metadata.name, outcome: 'forbidden', failures: [] }],
    });
    expect(evaluate(refused, file()).status).toBe('audited');
    expect(evaluate(refused, file(', grantRequired: true')).status).toBe('partial');
  });
});

test('Kubernetes support may have no upper limit', () => {
  const catalogue = ledger('kubernetes: [{ releases: "2.3", oldest: "1.31" }]');
  const causesOn = (kubernetesVersion: string) =>
    evaluate(running([at('2.3.0')], { kubernetesVersion }), catalogue).findings.map(({ cause }) => cause);

  expect(causesOn('v1.40.0')).toEqual([]);
  expect(causesOn('v1.30.0')).toEqual(['Ledger 2.3.0 supports Kubernetes 1.31 and later only.']);
});

test('a release whose chart leaves its webhooks out by default weakens nothing, unless they were asked for', () => {
  const catalogue = ledger(
    'configurations: [{ name: billing }]\nwebhookSwitch: { env: HOOKS, on: "yes", offByDefault: "2.5" }',
  );
  const weakened = (workload: object) =>
    weakenedProtections(
      running([at('2.4.0')]),
      running([workloadSchemaFor(catalogue).parse(workload)], GONE),
      [],
      catalogue,
    );
  expect(weakened(at('2.5.0'))).toEqual([]);
  expect(weakened(at('2.5.0', { env: [{ name: 'HOOKS', value: 'yes' }] }))).toHaveLength(1);
});
