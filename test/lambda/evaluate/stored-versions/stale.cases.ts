import { ruleTable } from '../rule-table.ts';
import { migrating } from './migration.ts';

const moved = { storage: 'v2', storedVersions: ['v1', 'v2'] };

export default ruleTable('stored-version-stale', {
  bad: [
    {
      name: 'a rollback, with no command that would make it final',
      given: { storage: 'v1', storedVersions: ['v2', 'v1'] },
      severity: 'low',
      cause: 'rolled back to v1',
      advice: 'Apply the newer CRD again',
    },
    {
      name: 'an old version that is still served',
      given: moved,
      severity: 'low',
      cause: 'stored as v1',
      commands: migrating(),
    },
    {
      name: 'an old version beside an unserved storage version',
      given: { ...moved, served: ['v1'], unserved: ['v2'] },
      severity: 'low',
      cause: 'stored as v1',
      commands: migrating('widgets.example.com'),
    },
  ],
  good: [
    {
      name: 'an unserved version, which has a rule of its own',
      given: { ...moved, served: ['v2'], unserved: ['v1'] },
    },
  ],
  quiet: [
    { name: 'two served versions with one stored', given: { storage: 'v2' } },
    { name: 'a storage version older than another served one', given: { storage: 'v1' } },
  ],
});
