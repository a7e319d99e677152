import { createServer } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { send } from '../lab/host/http.ts';
import { listen } from '../lab/host/network.ts';
import { caBundle, createCa, createLeaf, newLoopbackAddress, type Cluster } from '../lab/index.ts';

const LATENCY_MS = 50;

/** Stands in for any number of clusters. It asks the real one once for each request, and replays that answer. */
export async function startReplay(cluster: Cluster) {
  const address = newLoopbackAddress();
  const ca = await createCa({ commonName: 'kubernetes' });
  const recorded = new Map<string, ReturnType<typeof send>>();

  const server = createServer(
    await createLeaf({ issuer: ca, sans: [address] }),
    async ({ url, headers }, response) => {
      if (!headers.authorization?.startsWith('Bearer k8s-aws-v1.')) return response.writeHead(401).end();
      const key = `${url} ${headers.accept}`;
      if (!recorded.has(key)) {
        const asAuditor = {
          accept: headers.accept,
          'accept-encoding': 'gzip',
          authorization: `Bearer ${cluster.tokens.auditor}`,
        };
        recorded.set(key, send(cluster.url + url, { ca: cluster.ca, headers: asAuditor }));
      }
      const [answer] = await Promise.all([recorded.get(key)!, sleep(LATENCY_MS)]);
      const encoding = answer.headers['content-encoding'];
      return response
        .writeHead(answer.status, encoding ? { 'content-encoding': encoding } : {})
        .end(answer.body);
    },
  );
  const { port, close } = await listen(server, address);
  return { endpoint: `https://${address}:${port}`, caData: caBundle(ca), close };
}
