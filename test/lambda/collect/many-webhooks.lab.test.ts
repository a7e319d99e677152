import { auditAsJson } from '../../cli/run-cli.ts';
import { installOperator, startCluster, validatingConfiguration, type Cluster } from '../../lab/index.ts';
import { onboard } from '../../scenarios/harness/auditor.ts';

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster();
  await onboard(cluster);
});
afterAll(() => cluster.stop());

test('5,000 healthy webhooks are audited whole within --timeout 20', async () => {
  const operator = await installOperator(cluster, { name: 'many' });
  const one = validatingConfiguration('many', {
    group: operator.group,
    clientConfig: operator.clientConfig(),
  });
  const hundreds = Array.from({ length: 50 }, (_, index) => ({
    ...one,
    metadata: { name: `many-${index}` },
    webhooks: Array.from({ length: 100 }, (_, each) => ({
      ...one.webhooks[0],
      name: `check-${index}-${each}.example.com`,
    })),
  }));
  await cluster.apply(...hundreds);

  const result = await auditAsJson([
    '--kubeconfig',
    await cluster.kubeconfigFor('auditor'),
    '--timeout',
    '20',
  ]);
  expect(result).toMatchObject({
    status: 'audited',
    coverage: { checked: { 'webhook-service-missing': 50 } },
  });
  expect(result.findings.filter(({ severity }) => severity !== 'low')).toEqual([]);
});
