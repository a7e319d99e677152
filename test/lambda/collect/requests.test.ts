import * as z from 'zod';
import { listCrds } from '../../../lambda/collect/kubernetes/collect.ts';
import { get, list } from '../../../lambda/collect/kubernetes/read.ts';
import { shippedProducts } from '../../../lambda/products/load.ts';
import { TOOL_NAME, TOOL_VERSION } from '../../../lambda/version.ts';
import { CRDS, definition, playCluster, status, WEBHOOKS, type PlayedCluster } from './played-cluster.ts';

let cluster: PlayedCluster;
beforeEach(async () => {
  cluster = await playCluster();
});
afterEach(() => cluster.stop());

test('every request names the product and asks for gzip, and every list is paged', async () => {
  expect((await cluster.audit()).result.status).toBe('audited');
  for (const { headers } of cluster.calls)
    expect(headers).toMatchObject({
      'user-agent': `${TOOL_NAME}/${TOOL_VERSION}`,
      'accept-encoding': 'gzip',
    });
  const unpaged = cluster.calls.filter(({ query }) => !query.limit).map(({ path }) => path);
  expect(
    unpaged.filter((path) => !/^\/(version|metrics)$|\/(namespaces|services)\/[^/]+$/.test(path)),
  ).toEqual([]);
  expect(cluster.callsTo(WEBHOOKS)[0].query.limit).toBe('500');
});

test('requests that are answered at once share three connections', async () => {
  const client = cluster.client();
  await Promise.all(Array.from({ length: 12 }, () => get(client, { path: '/version' }, z.unknown())));
  expect(cluster.counts.connections).toBe(3);
});

test('forty requests that are held up share eight connections, eight at a time', async () => {
  const held: (() => void)[] = [];
  cluster.misbehave('/version', (_response, _call, proceed) => {
    // The pause gives a ninth request time to arrive.
    if (held.push(proceed) === 8) setTimeout(() => held.splice(0).forEach((release) => release()), 30);
  });
  const client = cluster.client();
  await Promise.all(Array.from({ length: 40 }, () => get(client, { path: '/version' }, z.unknown())));
  expect(cluster.counts).toMatchObject({ connections: 8, mostInFlight: 8 });
});

test('only the first page of CRDs names a resource version', async () => {
  cluster.lists[CRDS] = Array.from({ length: 101 }, (_, index) => definition(`kind${index}s`));
  expect(await listCrds(cluster.client(), shippedProducts())).toHaveLength(101);
  expect(cluster.calls.map(({ query }) => query)).toEqual([
    { limit: '50', resourceVersion: '1', resourceVersionMatch: 'NotOlderThan' },
    { limit: '50', continue: '50' },
    { limit: '50', continue: '100' },
  ]);
});

describe('the next page', () => {
  const request = { path: WEBHOOKS, query: { limit: 1 } };

  beforeEach(() => {
    cluster.lists[WEBHOOKS] = [{ n: 1 }, { n: 2 }, { n: 3 }];
  });

  test('is asked for before this one is parsed, and only once', async () => {
    const client = cluster.client();
    let asked = 0;
    const counting: typeof client = (...call) => {
      asked++;
      return client(...call);
    };
    const item = z.object({ n: z.number() }).transform(({ n }) => ({ n, asked }));
    expect(await list(counting, request, item)).toEqual([
      { n: 1, asked: 2 },
      { n: 2, asked: 3 },
      { n: 3, asked: 3 },
    ]);
  });

  test('fails the list if it fails', async () => {
    cluster.misbehave(WEBHOOKS, (response, { query }, proceed) =>
      query.continue ? status(response, 500, 'etcd is down') : proceed(),
    );
    await expect(list(cluster.client(), request, z.unknown())).rejects.toThrow('etcd is down');
  });
});
