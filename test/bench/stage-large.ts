import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import {
  crd,
  installOperator,
  mutatingConfiguration,
  namespace,
  validatingConfiguration,
  type Cluster,
} from '../lab/index.ts';

const CRD_BYTES = 80_000;
const APP_NAMESPACES = 50;
const WORDS =
  'the of a to which is resource field value when must be set name reference controller object if this may default list for each status policy and not used by with'.split(
    ' ',
  );

const range = (length: number) => Array.from({ length }, (_, index) => index);

function create(cluster: Cluster, indexes: number[], request: (index: number) => [string, object]) {
  return pMap(
    indexes,
    async (index) => {
      const { status, body } = await cluster.request('POST', ...request(index));
      assert.equal(status, 201, body.message);
    },
    { concurrency: 8 },
  );
}

/** Mostly prose, as real schemas are, and varied enough to compress no better than they do. */
function schemaOf(seed: number) {
  let state = seed + 1;
  const word = () => WORDS[(state = (state * 48_271) % 2_147_483_647) % WORDS.length];
  const field = () => ({ type: 'string', description: Array.from({ length: 32 }, word).join(' ') });
  const properties = {};
  for (let index = 0; JSON.stringify(properties).length < CRD_BYTES; index++) {
    properties[`part${index}`] = {
      type: 'object',
      properties: Object.fromEntries(range(10).map((each) => [`field${each}`, field()])),
    };
  }
  return { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', properties } } } };
}

export const addCrds = (cluster: Cluster, count: number) =>
  create(cluster, range(count), (index) => [
    '/apis/apiextensions.k8s.io/v1/customresourcedefinitions',
    crd({
      group: `group${Math.floor(index / 10)}.bench.test`,
      kind: `Kind${index}x`,
      versions: [{ name: 'v1', schema: schemaOf(index) }],
    }),
  ]);

/** Five pods for each Service, none of which any webhook calls. */
export async function addApps(cluster: Cluster, count: number) {
  await cluster.apply(...range(APP_NAMESPACES).map((index) => namespace(`apps-${index}`)));
  const path = (app: number, resource: string) =>
    `/api/v1/namespaces/apps-${app % APP_NAMESPACES}/${resource}`;
  await create(cluster, range(count), (app) => [
    path(app, 'services'),
    {
      metadata: { name: `app-${app}` },
      spec: { clusterIP: 'None', selector: { app: `app-${app}` }, ports: [{ port: 80 }] },
    },
  ]);
  await create(cluster, range(count * 5), (pod) => {
    const app = Math.floor(pod / 5);
    return [
      path(app, 'pods'),
      {
        metadata: { name: `app-${app}-${pod}`, labels: { app: `app-${app}` } },
        spec: { containers: [{ name: 'app', image: 'registry.example/app:1' }] },
      },
    ];
  });
}

/** Each operator has a validating and a mutating webhook. */
export function addWebhooks(cluster: Cluster, count: number) {
  return pMap(
    range(count / 2),
    async (index) => {
      const { name, group, clientConfig } = await installOperator(cluster, {
        name: `operator-${index}`,
        pods: ['ready', 'ready'],
      });
      const webhook = { group, clientConfig: clientConfig() };
      await cluster.apply(validatingConfiguration(name, webhook), mutatingConfiguration(name, webhook));
    },
    { concurrency: 5 },
  );
}

/** The API server goes on building OpenAPI documents after the last CRD is created. */
export async function untilIdle(cluster: Cluster) {
  const cpuSeconds = async () =>
    Number(
      /^process_cpu_seconds_total (\S+)/m.exec(
        (await cluster.kubectl(['get', '--raw', '/metrics'])).stdout,
      )![1],
    );
  for (let tries = 0, last = await cpuSeconds(); tries < 60; tries++) {
    await sleep(5_000);
    const now = await cpuSeconds();
    if (now - last < 1.5) return;
    last = now;
  }
}
