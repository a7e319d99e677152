import { ruleTable } from '../rule-table.ts';

const timed = (meanSeconds: number, answered: number, failed = 0) => ({
  series: [{ type: 'validating', name: 'check.example.com', failed, answered, meanSeconds }],
});

export default ruleTable('webhook-slow', {
  bad: [
    { name: 'most of the default timeout', given: timed(7, 50), severity: 'low', cause: 'slow to answer' },
    {
      name: 'most of a short timeout',
      given: { ...timed(1.5, 50), webhooks: [{ timeoutSeconds: 2 }] },
      severity: 'low',
      cause: 'slow to answer',
    },
  ],
  good: [
    {
      name: 'quick answers after an outage of timeouts',
      given: {
        series: [
          {
            ...timed(5.1, 50, 50).series[0],
            recent: { failed: 0, answered: 50, at: '2026-06-01T00:00:00Z' },
          },
        ],
      },
    },
  ],
  quiet: [
    { name: 'quick answers', given: timed(0.02, 50) },
    { name: 'a slow first call', given: timed(7, 1) },
    { name: 'a long timeout', given: { ...timed(7, 50), webhooks: [{ timeoutSeconds: 30 }] } },
  ],
});
