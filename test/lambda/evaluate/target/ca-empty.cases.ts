import { targetRuleTable } from '../rule-table.ts';

const trusting = (caBundle?: string) => ({ clientConfig: { caBundle } });

export default targetRuleTable('ca-empty', {
  bad: [
    { name: 'no caBundle', given: trusting(), severity: 'critical', cause: 'No CA was injected' },
    {
      name: 'an empty caBundle that cert-manager should fill',
      given: {
        ...trusting(''),
        metadata: { annotations: { 'cert-manager.io/inject-ca-from': 'billing/serving' } },
      },
      severity: 'critical',
      cause: 'No CA was injected',
      advice: 'from billing/serving',
    },
  ],
  quiet: [
    {
      name: 'a URL, which may have a public certificate',
      given: { clientConfig: { service: undefined, caBundle: undefined, url: 'https://hook.example.com' } },
    },
  ],
});
