// Preloaded into a process, this makes `localhost` a distant dual-stack host with no route over IPv6.
// Its IPv4 address relays the ports in DISTANT_PORTS to 127.0.0.1, and each handshake takes a second.
import { randomInt } from 'node:crypto';
import dns from 'node:dns';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

const BACKLOG = 1;
const host = `127.${randomInt(1, 255)}.${randomInt(256)}.${randomInt(1, 255)}`;
const ports = process.env.DISTANT_PORTS.split(',').map(Number);
const dial = (port, address) =>
  connect(port, address)
    .on('error', () => undefined)
    .unref();

for (const port of ports) {
  const relay = createServer((client) => {
    client.unref().on('error', () => undefined);
    client.pipe(dial(port, '127.0.0.1')).pipe(client);
  });
  await once(relay.listen({ host, port, backlog: BACKLOG }).unref(), 'listening');
}

dns.lookup = (name, _options, answer) => {
  if (name !== 'localhost') throw new Error(`${name} is not in the lab`);
  // Linux drops a SYN while the accept queue is full, and sends it again a second later.
  const fillers = ports.flatMap((port) => Array.from({ length: BACKLOG + 1 }, () => dial(port, host)));
  for (const filler of fillers) filler.on('connect', () => filler.end());
  process.nextTick(answer, null, [
    { address: host, family: 4 },
    { address: '::1', family: 6 },
  ]);
};
