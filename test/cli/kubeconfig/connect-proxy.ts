import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';

/** A CONNECT proxy that leads every tunnel to one server, whatever name was asked for. */
export async function startProxy(server: string, { silent = false } = {}) {
  const { hostname, port } = new URL(server);
  const tunnels: { target?: string; authorization?: string }[] = [];
  const sockets: Duplex[] = [];
  const proxy = createServer().on('connect', (request, client) => {
    tunnels.push({ target: request.url, authorization: request.headers['proxy-authorization'] });
    sockets.push(client.on('error', () => client.destroy()));
    if (silent) return;
    const upstream = connect(Number(port), hostname, () => {
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client.pipe(upstream).pipe(client);
    });
    sockets.push(upstream.on('error', () => client.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  function stop() {
    for (const socket of sockets) socket.destroy();
    proxy.close();
  }
  return { address: `127.0.0.1:${(proxy.address() as AddressInfo).port}`, tunnels, stop };
}
