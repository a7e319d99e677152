import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { listen } from '../host/network.ts';

/** Hands each TCP connection to the next API server in turn, as the load balancer of an EKS endpoint spreads them. */
export async function startLoadBalancer(address: string, backends: string[], port: number) {
  let targets = backends;
  let turn = 0;
  const server = createServer({ noDelay: true }, (client) => {
    const backend = connect({ host: targets[turn++ % targets.length], port, noDelay: true });
    pipeline(client, backend, client, () => backend.destroy());
  });
  const { close } = await listen(server, address, port);
  return {
    stop: close,
    /** New connections go only to these API servers, by index. With none given, they go to all. */
    routeTo(...indexes: number[]) {
      targets = indexes.length > 0 ? indexes.map((index) => backends[index]) : backends;
    },
  };
}
