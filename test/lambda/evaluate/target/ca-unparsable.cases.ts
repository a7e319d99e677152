import { GOOD_BUNDLE } from '../build-snapshot.ts';
import { targetRuleTable } from '../rule-table.ts';

const DAMAGED = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';
const trusting = (caBundle?: string) => ({ clientConfig: { caBundle } });

export default targetRuleTable('ca-unparsable', {
  bad: [
    { name: 'a placeholder', given: trusting('Cg=='), severity: 'critical', cause: 'placeholder' },
    {
      name: 'a bundle encoded twice',
      given: trusting(btoa(GOOD_BUNDLE)),
      severity: 'critical',
      cause: 'encoded twice',
    },
    { name: 'a damaged certificate', given: trusting(btoa(DAMAGED)), severity: 'critical', cause: 'damaged' },
  ],
  good: [{ name: 'an empty bundle', given: trusting('') }],
  quiet: [
    { name: 'a good certificate after a damaged one', given: trusting(btoa(DAMAGED + atob(GOOD_BUNDLE))) },
    { name: 'CRLF line ends', given: trusting(btoa(atob(GOOD_BUNDLE).replaceAll('\n', '\r\n'))) },
  ],
});
