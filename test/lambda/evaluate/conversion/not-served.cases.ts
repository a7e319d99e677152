import { GOOD_BUNDLE } from '../build-snapshot.ts';
import { controller, converting, METRICS_ONLY, WEBHOOKS_OFF } from '../operator/karpenter.ts';
import { ruleTable } from '../rule-table.ts';

const trusted = { caBundle: GOOD_BUNDLE };

export default ruleTable('conversion-not-served', {
  bad: [
    {
      name: 'webhooks that the environment switches off',
      given: converting(controller('1.0.4', { env: WEBHOOKS_OFF }), trusted),
      severity: 'critical',
      cause: 'switched off',
    },
    {
      name: 'a chart that only drops the port',
      given: { ...converting(controller('0.37.5'), trusted), service: METRICS_ONLY },
      severity: 'critical',
      cause: 'switched off',
    },
    {
      name: 'a controller from before conversion',
      given: converting(controller('0.37.0'), trusted),
      severity: 'critical',
      cause: 'Karpenter 0.37.0',
      advice: 'Upgrade the controller',
    },
    {
      name: 'a controller from after it',
      given: converting(controller('1.1.0'), trusted),
      severity: 'critical',
      cause: 'Karpenter 1.1.0',
      advice: 'Apply the CRDs of 1.1.0',
    },
    {
      name: 'one that came before the migration',
      given: converting(controller('1.1.0'), trusted, ['v1beta1', 'v1']),
      severity: 'critical',
      cause: 'Karpenter 1.1.0',
      advice: 'Go back',
    },
    {
      name: 'one whose CRDs also name the wrong Service',
      given: { ...converting(controller('1.1.0'), trusted), service: null },
      severity: 'critical',
      cause: 'Karpenter 1.1.0',
    },
  ],
  good: [
    { name: 'a release that converts', given: converting(controller('1.0.4'), trusted) },
    {
      name: 'a probe that passes',
      given: { caller: 'conversion', workloads: [controller('1.0.4', { env: WEBHOOKS_OFF })] },
    },
  ],
});
