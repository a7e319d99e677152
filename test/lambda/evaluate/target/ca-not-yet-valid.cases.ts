import { bundleOf } from '../build-snapshot.ts';
import { targetRuleTable } from '../rule-table.ts';

const living = async (...lives: [number, number][]) => ({
  clientConfig: { caBundle: await bundleOf(...lives) },
});

export default targetRuleTable('ca-not-yet-valid', {
  bad: [
    {
      name: 'a CA that starts tomorrow',
      given: await living([1, 365]),
      severity: 'critical',
      cause: 'starts in the future',
    },
    {
      name: 'a gap between the old CA and the new',
      given: await living([-365, -1], [1, 365]),
      severity: 'critical',
      cause: 'starts in the future',
    },
  ],
  quiet: [{ name: 'a future CA beside a good one', given: await living([-100, 265], [1, 365]) }],
});
