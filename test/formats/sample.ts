export const SETTINGS = {
  // So that the sample never ages into expiry.
  retentionDays: 36_500,
  suppressions: [{ cluster: 'staging', reason: 'Being rebuilt', expires: '2026-12-31' }],
};

export const STARTS = [new Date('2026-06-01T00:00:00Z'), new Date('2026-06-01T00:15:00Z')] as const;
