import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { readlinkSync } from 'node:fs';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { networkInterfaces } from 'node:os';

/** Outside the namespace, a pod's 10.x address could be a real machine. */
export function assertInsideLab() {
  const expected = process.env.LAB_NETWORK_NAMESPACE;
  const isolated =
    expected !== undefined &&
    readlinkSync('/proc/self/ns/net') === expected &&
    Object.keys(networkInterfaces()).every((name) => name === 'lo');
  if (!isolated) {
    throw new Error('Not in the network namespace of the lab. Use `npm test` or `node test/lab/enter.mjs`.');
  }
}

// Each server takes one of 16 million addresses, so ports stay fixed and workers never race for a free one.
const randomHost = () => `${randomInt(1, 255)}.${randomInt(256)}.${randomInt(1, 255)}`;
export const newLoopbackAddress = () => `127.${randomHost()}`;
export const newPodAddress = () => `10.${randomHost()}`;

export async function listen(server: Server, address: string, port = 0) {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', () => socket.destroy());
  });
  await once(server.listen(port, address), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}

/** An endpoint where nothing listens. */
export const refusingEndpoint = () => `https://${newLoopbackAddress()}:6443`;

/** An endpoint that never answers, so that its clients time out. */
export async function startSilentEndpoint() {
  const { port, close } = await listen(createServer(), '127.0.0.1');
  return { url: `https://127.0.0.1:${port}`, stop: close };
}
