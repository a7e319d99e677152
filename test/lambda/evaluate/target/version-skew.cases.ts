import { failedProbe, slice } from '../build-snapshot.ts';
import { admitting, controller, converting } from '../operator/karpenter.ts';
import { ruleTable, targetRuleTable } from '../rule-table.ts';
import { ownCalls, running } from '../siblings.ts';

const behind = { workloads: [running('2.0.0', '1.4.0')] };
const unwritten = { clientConfig: { caBundle: '' } };
const bothVersions = 'image 1.4.0 under the chart for 2.0.0.';

export default [
  ...targetRuleTable('version-skew', {
    bad: [
      {
        name: 'another minor while nothing fails',
        given: { ...behind, probe: {} },
        severity: 'low',
        cause: bothVersions,
      },
      {
        name: 'a path and CA that were never written',
        given: { ...behind, ...unwritten },
        severity: 'critical',
        cause: 'path and caBundle are missing',
      },
      {
        name: 'failures that nothing else explains',
        only: ['validating'],
        given: { ...behind, series: [ownCalls(5, 0)] },
        severity: 'critical',
        cause: 'likely reason',
      },
      {
        name: 'a path that the image lacks',
        only: ['conversion'],
        given: { ...behind, probe: failedProbe('the server could not find the requested resource') },
        severity: 'critical',
        cause: 'does not serve',
      },
    ],
    good: [
      {
        name: 'an empty CA under another patch',
        given: { workloads: [running('2.0.1', '2.0.0')], ...unwritten },
      },
      {
        name: "an empty CA that is cert-manager's to inject",
        given: {
          ...behind,
          ...unwritten,
          metadata: { annotations: { 'cert-manager.io/inject-ca-from': 'billing/hook' } },
        },
      },
      {
        name: 'pods that are not ready',
        given: {
          ...behind,
          slices: [slice([false])],
          series: [ownCalls(5, 0)],
          probe: failedProbe('conversion webhook failed'),
        },
      },
    ],
    quiet: [
      { name: 'another patch', given: { workloads: [running('2.0.1', '2.0.0')] } },
      { name: 'a tag that names no release', given: { workloads: [running('2.0.0', 'latest')] } },
      { name: "an umbrella chart's version", given: { workloads: [running('58.2.0', '0.73.0')] } },
    ],
  }),
  ...ruleTable('webhook-version-skew', {
    bad: [
      {
        name: 'a known image that does not serve it, with no traffic',
        given: { ...admitting(controller('1.0.4', { chart: '0.37.4' })), series: [] },
        severity: 'critical',
        cause: 'does not serve',
      },
    ],
  }),
  ...ruleTable('conversion-version-skew', {
    bad: [
      {
        name: 'a known patch from before conversion',
        given: converting(controller('0.37.0', { chart: '0.37.5' }), {}),
        severity: 'critical',
        cause: 'That is why the path and caBundle are missing',
      },
    ],
  }),
];
