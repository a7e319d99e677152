import { proxyFromEnvironment } from '../../../cli/kubeconfig/proxy.ts';

const PROXY = 'http://proxy.test:3128';
const before = process.env;
afterEach(() => (process.env = before));

function proxyFor(server: string, env: object) {
  process.env = { ...before, ...env };
  return proxyFromEnvironment(new URL(server));
}

test.each([
  [{ HTTPS_PROXY: PROXY }, PROXY],
  [{ https_proxy: PROXY }, PROXY],
  [{ HTTPS_PROXY: PROXY, https_proxy: 'http://other.test' }, PROXY],
  [{ HTTPS_PROXY: 'proxy.test:3128' }, PROXY],
  [{ HTTP_PROXY: PROXY }, undefined],
  [{ ALL_PROXY: PROXY }, undefined],
  [{ HTTPS_PROXY: PROXY, NO_PROXY: '', no_proxy: 'corp.test' }, undefined],
])('with %j the proxy is %s', (env, expected) => {
  expect(proxyFor('https://api.corp.test', env)).toBe(expected);
});

test.each([
  ['localhost:6443', ''],
  ['127.0.0.9', ''],
  ['[::1]', ''],
  ['api.corp.test', '*'],
  ['api.corp.test', 'other.test, api.corp.test'],
  ['api.corp.test', 'corp.test'],
  ['api.corp.test', 'CORP.test'],
  ['api.corp.test', '.corp.test'],
  ['api.corp.test', '*.corp.test'],
  ['api.corp.test', 'api.corp.test:443'],
  ['10.1.2.3', '10.0.0.0/8'],
  ['10.1.2.3', '10.1.2.3'],
  ['[fd00::1]', 'fd00::/8'],
])('%s is reached directly with NO_PROXY="%s"', (host, NO_PROXY) => {
  expect(proxyFor(`https://${host}`, { HTTPS_PROXY: PROXY, NO_PROXY })).toBeUndefined();
});

test.each([
  ['notcorp.test', 'corp.test'],
  ['api.corp.test', 'api.corp.test:6443'],
  ['10.1.2.3', '10.2.0.0/16'],
  ['10.1.2.3', '10.0.0.0/99'],
])('%s is still proxied with NO_PROXY="%s"', (host, NO_PROXY) => {
  expect(proxyFor(`https://${host}`, { HTTPS_PROXY: PROXY, NO_PROXY })).toBe(PROXY);
});
