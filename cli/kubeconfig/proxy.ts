import { BlockList, isIP } from 'node:net';
import { getProxyForUrl } from 'proxy-from-env';

const LOOPBACK = ['127.0.0.0/8', '::1/128'];

/** HTTPS_PROXY and NO_PROXY as Go reads them: loopback is never proxied, and NO_PROXY may hold CIDR ranges. */
export function proxyFromEnvironment(server: URL): string | undefined {
  const host = server.hostname.replace(/^\[|\]$/g, '');
  const exempt = setting('NO_PROXY')
    .toLowerCase()
    .split(',')
    .map((entry) => entry.trim());
  if (host === 'localhost' || [...LOOPBACK, ...exempt].some((range) => inRange(host, range)))
    return undefined;
  if (exempt.some((domain) => domain !== '' && host.endsWith(`.${domain}`))) return undefined;
  // The library knows the other forms of NO_PROXY, but would take ALL_PROXY and default to https://.
  const proxy = setting(server.protocol === 'http:' ? 'HTTP_PROXY' : 'HTTPS_PROXY');
  if (proxy === '' || getProxyForUrl(server.href) === '') return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function setting(name: string): string {
  return [process.env[name], process.env[name.toLowerCase()]].find(Boolean) ?? '';
}

function inRange(host: string, range: string): boolean {
  const [address = '', bits = ''] = range.split('/');
  const version = isIP(address);
  if (
    version === 0 ||
    isIP(host) !== version ||
    !/^\d+$/.test(bits) ||
    Number(bits) > (version === 4 ? 32 : 128)
  )
    return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const ranges = new BlockList();
  ranges.addSubnet(address, Number(bits), family);
  return ranges.check(host, family);
}
