import { ruleTable } from '../rule-table.ts';
import { migrating } from './migration.ts';

const moved = { storage: 'v2', storedVersions: ['v1', 'v2'] };

export default ruleTable('stored-version-unserved', {
  bad: [
    {
      name: 'a stored version that is not served',
      given: { ...moved, served: ['v2'], unserved: ['v1'] },
      severity: 'medium',
      cause: 'retired v1',
      commands: migrating(),
    },
  ],
  good: [{ name: 'an old version that is still served', given: moved }],
  quiet: [
    {
      name: 'an unserved version that was migrated',
      given: { storage: 'v2', served: ['v2'], unserved: ['v1'] },
    },
    { name: 'an unserved storage version', given: { served: ['v2'], unserved: ['v1'] } },
  ],
});
