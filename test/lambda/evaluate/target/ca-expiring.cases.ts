import { bundleOf } from '../build-snapshot.ts';
import { targetRuleTable } from '../rule-table.ts';

const living = async (...lives: [number, number][]) => ({
  clientConfig: { caBundle: await bundleOf(...lives) },
});

export default targetRuleTable('ca-expiring', {
  bad: [
    {
      name: 'a one-year CA with two days left',
      given: { ...(await living([-363, 2])), probe: {} },
      severity: 'high',
      cause: 'has not been renewed',
    },
    {
      name: 'a 7-day CA with six hours left',
      given: { ...(await living([-6.75, 0.25])), probe: {} },
      severity: 'high',
      cause: 'has not been renewed',
    },
    {
      name: 'a CA that nothing depends on yet',
      given: { ...(await living([-363, 2])), probe: {}, served: ['v1'], webhooks: [{ rules: [] }] },
      severity: 'low',
      cause: 'has not been renewed',
    },
  ],
  good: [{ name: 'a CA that has already expired', given: await living([-365, -1]) }],
  quiet: [
    { name: 'a 7-day CA with a day left', given: await living([-6, 1]) },
    { name: 'a ten-year CA with a month left', given: await living([-3620, 30]) },
    { name: 'an expiring CA beside its successor', given: await living([-363, 2], [-1, 364]) },
  ],
});
