/** A webhook or an event may name any text. Only a legal name may become part of a request path. */
export function isLegalName(name: string): boolean {
  return /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(name);
}
