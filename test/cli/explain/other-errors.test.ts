import { Readable } from 'node:stream';
import { explainLines } from '../../../cli/explain/tally.ts';
import { shippedProducts } from '../../../lambda/products/load.ts';

const addOnLines = shippedProducts().flatMap(({ logLines }) => logLines);
const read = async (line: string) => (await explainLines(Readable.from([[line]]), addOnLines)).entries;
const API = 'stats.shop.example/v1beta1';
const NAME = 'v1beta1.stats.shop.example';
const UNABLE = 'the server is currently unable to handle the request';
const URL = `https://10.1.2.3:4443/apis/${API}`;
const CHECK = `failing or missing response from ${URL}`;
const fault = (kind: string, fields = {}) => ({ kind, verdict: 'fault', ...fields });
const down = (fields = {}) => fault('api-unavailable', { apiService: NAME, ...fields });
const saying = (text: string) => expect.stringContaining(text);

describe.each<[string, (error: string) => string]>([
  ['pasted', (error) => error],
  ['in klog', (error) => `E0304 10:00:00.000001       1 sync.go:7] ${error}`],
  ['in JSON', (error) => JSON.stringify({ level: 'error', error })],
])('%s', (_, format) => {
  test.each<[string, ...object[]]>([
    [`couldn't get resource list for ${API}: ${UNABLE}`, down()],
    [
      `Discovery failed for some groups, 1 failing: unable to retrieve the complete list of server APIs: ${API}: stale GroupVersion discovery: ${API}`,
      down(),
    ],
    [
      `unable to retrieve the complete list of server APIs: ${API}: ${UNABLE}, a.example/v1: received empty response for: a.example/v1`,
      down(),
      { verdict: 'harmless', apiService: 'v1.a.example' },
    ],
    [`${API}: ${UNABLE}`, down()],
    [
      'cannot apply: failed calling webhook "cart.shop.example"',
      fault('unknown', { webhook: 'cart.shop.example' }),
    ],
    [`failed to discover some groups: map[${API}:${UNABLE}]`, down()],
    [`msg="Failed to discover group: ${API}" error="${UNABLE}"`, down()],
    [`${UNABLE} (get pods.stats.shop.example)`, down({ apiService: 'stats.shop.example' })],
    [
      `${CHECK}: Get "${URL}": context deadline exceeded`,
      down({ cause: saying('time out'), nextStep: saying('port 4443') }),
    ],
    [`${CHECK}: Get "${URL}": Address is not allowed`, down({ nextStep: saying('hostNetwork') })],
    [`${CHECK}: bad status from ${URL}: 403`, down({ cause: saying('credentials') })],
    [`${CHECK}: bad status from ${URL}: 404`, down({ cause: saying('does not serve') })],
    [`${NAME}   tools/stats   False (MissingEndpoints)   3d`, down({ cause: saying('No pod') })],
    [`${NAME}   tools/stats   False (ServiceNotFound)   3d`, down({ cause: saying('does not exist') })],
    [`loading OpenAPI spec for "${NAME}" failed with: http error: ResponseCode: 503`, down()],
    [`loading OpenAPI spec for "${NAME}" failed with: OpenAPI spec does not exist`, { verdict: 'harmless' }],
    [`couldn't get resource list for ${API}: Got empty response for: ${API}`, { verdict: 'harmless' }],
    [`couldn't get resource list for ${API}: Unauthorized`],
    [
      'Error creating: Timeout: request did not complete within requested timeout - context deadline exceeded',
      fault('request-timeout'),
    ],
    [
      'the server was unable to return a response in the time allotted, but may still be processing the request (post pods)',
      fault('request-timeout'),
    ],
    [
      'the server was unable to return a response in the time allotted, but may still be processing the request (get pods)',
      { kind: 'read-timeout', verdict: 'unknown' },
    ],
    ['listen tcp :10250: bind: address already in use', fault('cannot-serve', { cause: saying('kubelet') })],
    [
      'listen tcp 0.0.0.0:9443: bind: address already in use',
      fault('cannot-serve', { cause: saying('9443') }),
    ],
    ['listen tcp :443: bind: permission denied', fault('cannot-serve', { nextStep: saying('1023') })],
    ['listen tcp4 127.0.0.1:8080: bind: address already in use'],
    ['open /tmp/k8s-webhook-server/serving-certs/tls.crt: no such file or directory', fault('cannot-serve')],
    ['MountVolume.SetUp failed for volume "tls" : secret "shop-admission" not found', fault('cannot-serve')],
    ['MountVolume.SetUp failed for volume "db" : secret "password" not found'],
    [
      'no matches for kind "Cart" in version "shop.example/v2"',
      fault('version-not-served', { groupKind: 'Cart.shop.example' }),
    ],
    [
      `custom resource "carts.shop.example" isn't configured for webhook conversion`,
      fault('conversion-off', { crd: 'carts.shop.example' }),
    ],
    [
      `custom resource "nodepools.karpenter.sh" isn't configured for webhook conversion`,
      fault('conversion-off', { crd: 'nodepools.karpenter.sh', nextStep: saying('karpenter-crd') }),
    ],
    [
      'validation stays open: dummy invalid config not rejected',
      fault('add-on', { nextStep: saying('15017') }),
    ],
  ])('%s', async (error, ...expected) => {
    expect(await read(format(error))).toMatchObject(expected);
  });
});
