const LOOPBACK_HOST = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Whether a credential may be sent there: over TLS or loopback, with no user name for an error to quote. */
export function isPrivateUrl({ protocol, hostname, username, password }: URL): boolean {
  const isPrivate = protocol === 'https:' || (protocol === 'http:' && LOOPBACK_HOST.test(hostname));
  return isPrivate && username === '' && password === '';
}
