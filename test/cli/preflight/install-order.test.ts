import { predict } from '../../../cli/preflight/predict.ts';
import { read } from '../../../lambda/model/snapshot/source.ts';
import { shippedProducts } from '../../../lambda/products/load.ts';
import { crd, validatingConfiguration } from '../../lab/stage/manifests.ts';
import { release } from './releases.ts';
import { manifestsOf, running } from './snapshots.ts';

const service = { namespace: 'shop', name: 'billing' };
const validator = (version: string, name = 'istiod-default-validator', calls = service) =>
  validatingConfiguration(
    name,
    { group: 'networking.istio.io', clientConfig: { service: calls } },
    { labels: { 'app.kubernetes.io/version': version } },
  );

function istiod(version: string) {
  const { deployment, service: own } = release({ version });
  deployment.spec.template.spec.containers[0].image = `docker.io/istio/pilot:${version}`;
  return [deployment, own];
}

function findingsOf(live: object[], applied: object[], absent = [service]) {
  const snapshot = running(live, { absent });
  const controllers = read(live.length > 0 ? manifestsOf(live).workloads : []);
  return predict({ ...snapshot, controllers }, manifestsOf(applied), shippedProducts()).findings;
}

const reminder = (chart: string) => [
  { severity: 'info', summary: expect.stringContaining(`${chart} chart must follow`) },
];
const alert = expect.objectContaining({ severity: expect.stringMatching(/critical|high|medium/) });

test('the first chart passes on an empty cluster, and names the next', () => {
  expect(findingsOf([], [validator('1.30.3')])).toMatchObject(reminder('istiod'));
});

test('a chart of CRDs passes before the Service that converts them', () => {
  const crds = ['NodePool', 'NodeClaim'].map((kind) =>
    crd({ group: 'karpenter.sh', kind, versions: ['v1', 'v1beta1'], conversion: { service } }),
  );
  expect(findingsOf([], crds)).toMatchObject(reminder('karpenter'));
});

test('the first chart may be upgraded ahead of the pods', () => {
  expect(findingsOf([validator('1.29.6'), ...istiod('1.29.6')], [validator('1.30.3')], [])).toMatchObject(
    reminder('istiod'),
  );
});

test('a missing Service still fails where the add-on runs', () => {
  const wrong = { ...service, name: 'other' };
  expect(findingsOf(istiod('1.30.3'), [validator('1.30.3', undefined, wrong)], [wrong])).toContainEqual(
    alert,
  );
});

test('a missing Service still fails for an add-on with no install order', () => {
  expect(findingsOf([], [validator('1.30.3', 'billing')])).toContainEqual(alert);
});
