import { failedProbe, NOW } from '../build-snapshot.ts';
import { ruleTable } from '../rule-table.ts';

const name = 'widgets.example.com';
const probed = (probe: object) => ({ snapshot: { readProbes: [{ crd: name, failures: [], ...probe }] } });
const forbidden = probed({ outcome: 'forbidden' });
const history = (type: string) => ({ type, name, failed: 90, answered: 0 });
const growing = (type: string) => ({
  ...history(type),
  recent: { failed: 4, answered: 0, at: NOW.toISOString() },
});

export default ruleTable('stored-objects-stranded', {
  bad: [
    {
      name: 'a read that fails',
      given: probed(failedProbe('request to convert CR from an invalid group/version: example.com/v1alpha1')),
      severity: 'critical',
      cause: 'still stored as v1alpha1',
      advice: 'Put v1alpha1 back',
    },
    {
      name: 'decode errors that grow, with no grant',
      given: { ...forbidden, series: [growing('decode')] },
      severity: 'critical',
      cause: 'a removed version',
    },
  ],
  good: [
    {
      name: 'decode errors that come from failed conversions',
      given: { ...forbidden, series: [growing('decode'), growing('conversion')] },
    },
  ],
  quiet: [
    { name: 'decode errors of the past', given: { ...forbidden, series: [history('decode')] } },
    {
      name: 'decode errors of objects that can now be listed',
      given: {
        ...probed({ outcome: 'passed', survey: { removedVersions: [], annotations: [] } }),
        series: [growing('decode')],
      },
    },
  ],
});
