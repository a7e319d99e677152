import { createServer } from 'node:https';
import { scratchFolder } from '../../cli/scratch-folder.ts';
import { listen } from '../../lab/host/network.ts';
import { caBundle, createCa, createLeaf, runNode24 } from '../../lab/index.ts';

const folder = scratchFolder();
const [ca, otherCa] = await Promise.all([createCa(), createCa()]);
const { cert, key } = await createLeaf({ issuer: ca, sans: ['127.0.0.1'] });

test.each([
  ["the server's CA", caBundle(ca), ['Bearer dummy']],
  ['another CA', caBundle(otherCa), []],
  ['no CA', '', []],
])('given %s, the bundled collector trusts that alone, whatever its environment', async (_, caData, sent) => {
  const seen = new Set<unknown>();
  const refusing = createServer({ cert, key }, (request, response) => {
    seen.add(request.headers.authorization);
    response.writeHead(401).end();
  });
  const server = await listen(refusing, '127.0.0.1');
  const event = {
    schemaVersion: 1,
    cluster: { id: 'lab', name: 'lab' },
    endpoint: { url: `https://127.0.0.1:${server.port}`, caData },
    token: 'dummy',
    timeoutMs: 20_000,
  };
  const script = `const { handler } = await import('./dist/lambda/collect/index.mjs');
    await handler(${JSON.stringify(event)}, { getRemainingTimeInMillis: () => 60_000 })`;
  const env = { NODE_TLS_REJECT_UNAUTHORIZED: '0', NODE_EXTRA_CA_CERTS: folder.write('ca.crt', ca.cert) };
  await runNode24(['--input-type=module', '--eval', script], { env }).finally(() => server.close());
  expect([...seen]).toEqual(sent);
});
