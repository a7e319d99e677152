import { BlockList, isIP } from 'node:net';

/** False across address families, and for what is no address or no range. */
export function isInRange(address: string, cidr: string): boolean {
  const [base = '', length] = cidr.split('/');
  const version = isIP(base);
  const bits = Number(length);
  if (version === 0 || version !== isIP(address) || !(bits <= (version === 4 ? 32 : 128))) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const range = new BlockList();
  range.addSubnet(base, bits, family);
  return range.check(address, family);
}
