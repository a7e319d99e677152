import { predict } from '../../../cli/preflight/predict.ts';
import { isAtLeast } from '../../../lambda/rules/finding.ts';
import type { Snapshot } from '../../../lambda/snapshot/snapshot.ts';
import { crd, validatingConfiguration } from '../../lab/stage/manifests.ts';
import { crds as karpenterCrds } from '../../lambda/rules/operator/karpenter.ts';
import { release, type ReleaseOptions } from './releases.ts';
import { HELM, manifestsOf, marked, running } from './snapshots.ts';

const holding = expect.stringContaining;
const chart = (options?: ReleaseOptions) => Object.values(release(options));
const helmed = (options?: ReleaseOptions) => chart(options).map((object) => marked(object, HELM));

function outcome(live: Snapshot, objects: object[]) {
  const prediction = predict(live, manifestsOf(objects));
  const alerts = prediction.findings
    .filter(({ severity }) => isAtLeast(severity, 'medium'))
    .toSorted((a, b) => a.rule.localeCompare(b.rule));
  return { ...prediction, alerts };
}
const PASSES = { status: 'audited', alerts: [] };

test.each([
  ['a fresh install', []],
  ['a re-apply', helmed()],
  ['an upgrade', helmed({ version: '1.9.0' })],
])('%s passes without caBundle, path or pods', (_, live) => {
  expect(outcome(running(live), chart())).toMatchObject({ ...PASSES, leftovers: [] });
});

describe.each([
  ['a fresh install', []],
  ['an upgrade', helmed()],
])('the targets of %s', (_, live) => {
  test.each([
    ['namespace', { namespace: 'system' }, 'service-missing', 'is in namespace shop'],
    ['name', { name: 'biling' }, 'service-missing', 'shop/billing'],
    ['port', { port: 9443 }, 'port-missing', 'offers 443'],
  ])('a wrong %s is to be corrected in the manifests', (_what, calls, rule, cause) => {
    const absent = rule === 'port-missing' ? [] : [{ namespace: 'shop', name: 'billing', ...calls }];
    expect(outcome(running(live, { absent }), chart({ calls })).alerts).toMatchObject(
      ['conversion', 'webhook'].map((audit) => ({
        rule: `${audit}-${rule}`,
        cause: holding(cause),
        fix: { commands: [], advice: holding('Correct the manifests') },
      })),
    );
  });
});

test('a Service that a snapshot never looked up is unknown', () => {
  expect(outcome(running(helmed()), chart({ calls: { name: 'other' } }))).toMatchObject({
    status: 'partial',
    findings: [{ cause: holding('the snapshot does not say') }],
  });
});

test('a renamed Service breaks the CRD that is left calling the old one', () => {
  const { crd: updated, ...rest } = release({ serviceName: 'billing-webhook' });
  expect(outcome(running(helmed()), Object.values(rest)).alerts).toMatchObject([
    {
      rule: 'conversion-service-missing',
      fix: { commands: [holding('billing-webhook')], advice: holding('after the apply') },
    },
  ]);
  expect(outcome(running(helmed()), [updated, ...Object.values(rest)])).toMatchObject(PASSES);
});

describe('a configuration that the manifests drop', () => {
  const { configuration, ...kept } = release();
  const rest = Object.values(kept);
  const dropping = (marks) => outcome(running([...rest, marked(configuration, marks)]), rest);
  const by = (manager: string) => ({ managedFields: [{ manager }] });
  const owned = { ownerReferences: [{ kind: 'Namespace', name: 'shop' }] };
  const argo = { 'argocd.argoproj.io/tracking-id': 'billing:x' };
  const flux = { labels: { 'kustomize.toolkit.fluxcd.io/name': 'apps' } };
  const helmLabel = { labels: { 'app.kubernetes.io/managed-by': 'Helm' } };

  test.each([
    ['Helm', HELM],
    ['Helm, despite an owner', { ...HELM, ...owned }],
    ['Argo CD', { annotations: argo }],
    ['a Flux Kustomization, despite an owner', { ...flux, ...owned }],
    ['a Flux HelmRelease', { ...HELM, labels: { 'helm.toolkit.fluxcd.io/name': 'billing' } }],
  ])('is pruned by %s', (_, marks) => {
    expect(dropping(marks)).toMatchObject({ ...PASSES, leftovers: [{ fate: 'pruned' }] });
  });

  test.each([
    ['resource-policy', { annotations: { ...HELM.annotations, 'helm.sh/resource-policy': 'keep' } }],
    ['ownerReference', { annotations: argo, ...owned }],
    ['Prune=false', { annotations: { ...argo, 'argocd.argoproj.io/sync-options': 'Prune=false' } }],
    ['prune: disabled', { ...flux, annotations: { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' } }],
    ['nothing will remove it', by('kubectl-client-side-apply')],
    ['No Helm', { ...helmLabel, ...by('kubectl') }],
  ])('leaks: %s', (why, marks) => {
    expect(dropping(marks)).toMatchObject({
      leftovers: [{ fate: 'leaks', why: holding(why) }],
      alerts: [{ rule: 'webhook-will-leak', fix: { commands: [holding('kubectl delete')] } }],
    });
  });

  test.each([
    ['a controller registered it', by('manager')],
    ["a controller gave it the chart's labels", { ...helmLabel, ...by('manager') }],
    ['someone only edited it', by('kubectl-edit')],
    ["it is another release's", { annotations: { 'meta.helm.sh/release-name': 'policies' } }],
  ])('is no leftover when %s', (_, marks) => {
    expect(dropping(marks)).toMatchObject({ ...PASSES, leftovers: [] });
  });

  test('is no leftover of a release of the same name in another namespace', () => {
    const annotations = { ...HELM.annotations, 'meta.helm.sh/release-namespace': 'staging' };
    const clientConfig = { service: { namespace: 'staging', name: 'billing' } };
    const other = validatingConfiguration('staging', { clientConfig }, { annotations });
    expect(outcome(running([...helmed(), other]), chart()).leftovers).toEqual([]);
  });

  test('is found though the chart puts no instance label on its workload', () => {
    const bare = { ...kept.deployment, metadata: { name: 'billing' } };
    expect(outcome(running(helmed()), [bare, kept.service]).leftovers).toMatchObject([{ fate: 'pruned' }]);
  });

  test('is not dropped by a chart of CRDs alone', () => {
    expect(outcome(running(helmed()), [kept.crd])).toMatchObject({ ...PASSES, leftovers: [] });
  });
});

describe('CRDs', () => {
  const widgets = (...versions) => crd({ group: 'example.com', versions });
  const typed = (name: string, type: string) => ({
    name,
    schema: {
      openAPIV3Schema: {
        type: 'object',
        properties: { spec: { type: 'object', properties: { size: { type } } } },
      },
    },
  });

  test.each([
    ['high', 'objects are stored the old way', ['v2'], 'v1'],
    ['high', 'the storage version moves', [], 'v2'],
    ['medium', 'the old version is only served', [], 'v1'],
  ])('switching conversion off is %s when %s', (severity, _, storedVersions, storage) => {
    const off = crd({
      group: 'example.com',
      versions: [typed('v1', 'string'), typed('v2', 'integer')],
      storage,
    });
    expect(outcome(running(helmed(), { storedVersions }), [off]).alerts).toMatchObject([
      { rule: 'conversion-off', severity },
    ]);
  });

  test('dropping a stored version is refused, and dropping another passes', () => {
    const live = [widgets('v2', 'v1')];
    expect(outcome(running(live, { storedVersions: ['v1'] }), [widgets('v2')]).alerts).toMatchObject([
      { rule: 'stored-version-update-refused', fix: { advice: holding('before the apply') } },
    ]);
    expect(outcome(running(live), [widgets('v2')])).toMatchObject(PASSES);
  });

  test('moving the storage version passes, and prints no migration to run too early', () => {
    expect(outcome(running([widgets('v1')]), [widgets('v2', 'v1')]).findings).toMatchObject([
      { severity: 'low', impact: holding('not affected'), fix: { commands: [] } },
    ]);
  });

  test('no migration is offered off the storage version', () => {
    expect(outcome(running([widgets('v1')]), [widgets('v2')]).alerts).toMatchObject([
      { rule: 'stored-version-update-refused', fix: { commands: [], advice: holding('has both v1 and v2') } },
    ]);
  });
});

describe('releases', () => {
  const controller = (version: string, image = version) =>
    release({ app: 'karpenter', version, image }).deployment;
  const karpenter = (version: string, image = version) =>
    running([
      controller(version, image),
      ...karpenterCrds([version.startsWith('1') ? 'v1' : 'v1beta1']).map((each) => ({
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        ...each,
      })),
    ]);
  const skips = (from: string, to: object) =>
    outcome(karpenter(from), [to]).alerts.filter(({ rule }) => rule === 'operator-upgrade-skips-step');

  test('an image from another release than its chart fails', () => {
    expect(outcome(running(helmed()), chart({ version: '2.1.0', image: '2.0.0' })).alerts).toMatchObject([
      { rule: 'conversion-version-skew' },
      { rule: 'webhook-version-skew', cause: holding('image 2.0.0 under the chart for 2.1.0') },
    ]);
  });

  test('so does that of a known operator that nothing calls, unless it runs so already', () => {
    const skewed = [controller('1.3.0', '1.2.0')];
    expect(outcome(karpenter('1.2.0'), skewed).alerts).toMatchObject([
      { cause: holding('image 1.2.0 under') },
    ]);
    expect(outcome(karpenter('1.3.0', '1.2.0'), skewed)).toMatchObject(PASSES);
  });

  test('that of any other workload is only noted', () => {
    expect(outcome(running([]), [release({ image: '2.7.0' }).deployment]).findings).toMatchObject([
      { severity: 'low' },
    ]);
  });

  test.each([
    ['0.31.4', '0.33.0'],
    ['0.32.10', '1.0.6'],
    ['0.37.8', '1.1.0'],
  ])('Karpenter %s to %s skips a step', (from, to) => {
    expect(skips(from, controller(to))).toMatchObject([{ cause: holding(`from ${from} to ${to}`) }]);
  });

  test.each([
    ['0.31.4', '0.32.10'],
    ['0.33.0', '0.37.8'],
    ['0.37.8', '1.0.6'],
    ['1.0.6', '1.5.0'],
    ['1.2.0', '1.2.0'],
  ])('Karpenter %s to %s skips none', (from, to) => {
    expect(skips(from, controller(to))).toEqual([]);
  });
});

describe('a fault that exists already', () => {
  const broken = { calls: { port: 9443 } };

  test('is shown apart', () => {
    const { existing, ...rest } = outcome(running(helmed(broken)), chart(broken));
    expect(rest).toMatchObject(PASSES);
    expect(existing.map(({ rule }) => rule)).toContain('webhook-port-missing');
  });

  test('does not hide a new one under the same rule', () => {
    expect(outcome(running(helmed(broken)), chart({ calls: { port: 1 } })).alerts).toHaveLength(2);
  });
});
