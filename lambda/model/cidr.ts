import ipaddr from 'ipaddr.js';

/** Undefined for what is no address. */
export function familyOf(address: string): 'ipv4' | 'ipv6' | undefined {
  return ipaddr.isValid(address) ? ipaddr.parse(address).kind() : undefined;
}

/** False across address families, and for what is no address or no range. */
export function isInRange(address: string, cidr: string): boolean {
  if (!ipaddr.isValidCIDR(cidr)) return false;
  const [base, bits] = ipaddr.parseCIDR(cidr);
  return familyOf(address) === base.kind() && ipaddr.parse(address).match(base, bits);
}
