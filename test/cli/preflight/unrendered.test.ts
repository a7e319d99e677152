import { renderedManifests } from '../../../cli/preflight/unrendered.ts';
import { shippedProducts } from '../../../lambda/products/load.ts';
import { release, toYaml } from './releases.ts';

const CHART = toYaml(Object.values(release()));
const object = (apiVersion: string, kind: string) => toYaml([{ apiVersion, kind }]);
const load = (files: Record<string, string>) =>
  renderedManifests(
    Object.entries(files).map(([name, text]) => ({ name, text })),
    'shop',
    shippedProducts(),
  );

test.each([
  ['argocd app manifests', { a: object('argoproj.io/v1alpha1', 'ApplicationSet') }],
  ['helm template', { a: object('helm.toolkit.fluxcd.io/v2', 'HelmRelease') }],
  ['flux build', { a: object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization') }],
  ['kubectl kustomize', { a: object('kustomize.config.k8s.io/v1beta1', 'Kustomization') }],
  ['kubectl kustomize', { 'base/all.yaml': CHART, 'base/kustomization.yaml': 'resources: [all.yaml]' }],
  ['this is a Helm chart', { 'shop/Chart.yaml': 'apiVersion: v2\nname: shop', 'shop/crds/a.yaml': CHART }],
  ['looks like a template', { a: `{{- if .Values.enabled }}\n${CHART}{{- end }}` }],
  ['looks like a template', { a: CHART.replace('name: billing', 'name: {{ .Release.Name }}') }],
  ['placeholder', { a: CHART.replace('namespace: shop', 'namespace: "{{ .Release.Namespace }}"') }],
  ['placeholder', { a: CHART.replace('billing:2.0.0', 'billing:${VERSION}') }],
  ['no longer serves', { a: CHART.replace('apiextensions.k8s.io/v1', '$&beta1') }],
])('input that cannot be applied as it is says "%s"', (advice, files) => {
  expect(() => load(files)).toThrow(advice);
});

test('a rendered chart may hold templates of its own, and kinds of the same name', () => {
  const injector = { apiVersion: 'v1', kind: 'ConfigMap', data: { template: '{{ .Values.proxy }}' } };
  const text = [CHART, toYaml([injector]), object('app.k8s.io/v1beta1', 'Application')].join('---\n');
  expect(load({ a: text }).crds).toHaveLength(1);
});
