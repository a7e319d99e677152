import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startCluster, validatingConfiguration, type Cluster } from '../lab/index.ts';
import { runCli } from './run-cli.ts';
import { scratchFolder } from './scratch-folder.ts';

const saved = join(scratchFolder().path, 'snapshot.json');
let cluster: Cluster;

beforeAll(async () => {
  cluster = await startCluster();
  const clientConfig = { service: { namespace: 'gone', name: 'hook' } };
  const rules = [{ apiGroups: [''], apiVersions: ['v1'], resources: ['pods'], operations: ['CREATE'] }];
  await cluster.apply(validatingConfiguration('orphan', { clientConfig, rules }));
});
afterAll(() => cluster.stop());

test.each([
  ['admin', 'text', 1],
  ['admin', 'json', 1],
  ['nobody', 'json', 3],
] as const)('what %s saved replays as the same %s report and exit %i', async (user, format, code) => {
  const audit = ['audit', '--format', format];
  const live = await runCli([
    ...audit,
    '--kubeconfig',
    await cluster.kubeconfigFor(user),
    '--save-snapshot',
    saved,
  ]);
  expect(live).toMatchObject({ code, stderr: '' });
  expect(await runCli([...audit, '--snapshot', saved])).toEqual(live);
  expect(readFileSync(saved, 'utf8')).not.toContain(cluster.tokens[user]);
});
