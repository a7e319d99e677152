import { need } from '../../../lambda/model/snapshot/source.ts';
import { compactingEvery, crd, startCluster, untilCrdsAreCompacted, type Cluster } from '../../lab/index.ts';
import { audit, onboard } from '../../scenarios/harness/auditor.ts';

const MORE_THAN_A_PAGE = 51;
let cluster: Cluster;

beforeAll(async () => {
  cluster = await startCluster({ apiServerFlags: compactingEvery(3) });
  await onboard(cluster);
});
afterAll(() => cluster?.stop());

test('every page of CRDs is read when none has changed since etcd was compacted', async () => {
  const definitions = Array.from({ length: MORE_THAN_A_PAGE }, (_, index) =>
    crd({ group: 'quiet.lab.test', kind: `Kind${index}x` }),
  );
  await cluster.apply(...definitions);
  await untilCrdsAreCompacted(cluster);

  const { snapshot, result } = await audit(cluster);
  expect(result.status).toBe('audited');
  expect(need(snapshot.crds)).toHaveLength(MORE_THAN_A_PAGE);
});
