import { bundleOf } from '../build-snapshot.ts';
import { targetRuleTable } from '../rule-table.ts';

const living = async (...lives: [number, number][]) => ({
  clientConfig: { caBundle: await bundleOf(...lives) },
});

export default targetRuleTable('ca-expired', {
  bad: [
    { name: 'an expired CA', given: await living([-365, -1]), severity: 'critical', cause: 'expired' },
    {
      name: 'two expired CAs',
      given: await living([-365, -30], [-60, -1]),
      severity: 'critical',
      cause: 'expired',
    },
  ],
  quiet: [{ name: 'an expired CA beside a good one', given: await living([-365, -1], [-10, 355]) }],
});
