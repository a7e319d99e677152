import { ruleTable } from '../rule-table.ts';
import { relabelling } from './migration.ts';

const probed = (probe: object) => ({
  served: ['v2'],
  storage: 'v2',
  snapshot: { readProbes: [{ crd: 'widgets.example.com', outcome: 'passed', failures: [], ...probe }] },
});
const surveyed = (...removedVersions: object[]) => probed({ survey: { removedVersions, annotations: [] } });

export default ruleTable('stored-managed-fields-stale', {
  bad: [
    {
      name: 'an entry in a removed version',
      given: surveyed({ version: 'v1', objects: ['shop/a', 'shop/b'] }),
      severity: 'medium',
      cause: 'v1 was removed',
      commands: [relabelling()],
    },
  ],
  quiet: [
    { name: 'entries in current versions', given: surveyed() },
    { name: 'objects that could not be read', given: probed({ outcome: 'forbidden' }) },
  ],
});
