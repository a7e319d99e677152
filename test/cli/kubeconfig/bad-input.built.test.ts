import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { withCluster } from '../../../cli/kubeconfig/with-cluster.ts';
import { InputError } from '../../../lambda/errors.ts';
import { createLeaf } from '../../lab/certificates.ts';
import { auditAsJson, runCli } from '../run-cli.ts';
import { scratchFolder } from '../scratch-folder.ts';
import { kubeconfigText } from './kubeconfig-text.ts';

const folder = scratchFolder();
const SECRET = 'dummy-secret';
const server = 'https://127.0.0.1:1';
const [mine, other] = await Promise.all([createLeaf(), createLeaf()]);
const withServer = (fields: object) => kubeconfigText({ server, ...fields }, { token: SECRET });
const withUser = (user: object) => kubeconfigText({ server }, user);
const good = withServer({});

/** Reads the file and prepares a connection, but sends nothing. */
const open = (kubeconfig: string) => withCluster({ kubeconfig, timeout: 1 }, async (_, { id }) => id);

test.each([
  ['an empty file', '', 'current-context: expected the name of a context'],
  ['a token in place of the file', SECRET, 'expected a mapping of keys, got text'],
  ['a misspelt context', good.replace('context: lab', 'context: lob'), 'named "lob"; did you mean "lab"?'],
  ['no server', withServer({ server: undefined }), 'clusters[lab].server: expected an https://'],
  ['a wrong proxy', withServer({ 'proxy-url': `ftp://me:${SECRET}@proxy` }), 'proxy-url: expected an http'],
  [
    'a CA that is not one',
    withServer({ 'certificate-authority-data': 'DATA+OMITTED' }),
    '-data: expected a PEM',
  ],
  ['a missing CA file', withServer({ 'certificate-authority': 'ca.crt' }), 'ca.crt: no such file'],
  ['a token in place of a user', withUser([SECRET]), 'users[0].user: expected a mapping of keys'],
  ['a token on two lines', withUser({ token: `${SECRET}\nmore` }), 'users[lab].token: expected one line'],
  ['a missing tokenFile', withUser({ tokenFile: 'gone' }), 'gone: no such file'],
  ['a plugin with no command', withUser({ exec: {} }), 'exec.command: expected text, got nothing'],
  [
    'a certificate with no key',
    withUser({ 'client-certificate-data': btoa(mine.cert) }),
    'client-key: expected',
  ],
  [
    'the key of another certificate',
    withUser({ 'client-certificate-data': btoa(mine.cert), 'client-key-data': btoa(other.key) }),
    'client-key-data: expected the unencrypted PEM key of the client certificate',
  ],
  [
    'a redacted certificate',
    withUser({ 'client-certificate-data': 'DATA+OMITTED', 'client-key-data': 'DATA+OMITTED' }),
    'client-certificate-data: expected a PEM certificate',
  ],
  ['a token that YAML takes for an alias', good.replace(SECRET, `*${SECRET}`), 'expected valid YAML'],
  ['a token that YAML takes for a block', good.replace(SECRET, `|${SECRET}`), 'expected valid YAML'],
  ['a token after the document', `{}\n${SECRET}`, 'expected valid YAML'],
])('%s gets one line that names the file and holds no secret', async (_, text, expected) => {
  const file = folder.write('config', text);
  const error = await open(file).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(file);
  expect(error.message).toContain(expected);
  expect(error.message).not.toMatch(new RegExp(`\n|${SECRET}`));
});

test('a wrong kubeconfig exits 2 with the message alone, on standard error', async () => {
  const file = folder.write('config', withServer({ server: 'nowhere' }));
  expect(await runCli(['audit', '--kubeconfig', file])).toEqual({
    code: 2,
    stdout: '',
    stderr: `eks-webhook-auditor: ${file}: clusters[lab].server: expected an https:// address\n`,
  });
});

test('with no kubeconfig at all, it says where it looked', async () => {
  const stderr = expect.stringContaining('no kubeconfig at /nonexistent/kubeconfig');
  expect(await runCli(['audit'])).toEqual({ code: 2, stdout: '', stderr });
});

test('a server given as http:// is sent no credentials', async () => {
  const seen: unknown[] = [];
  const plain = createServer((request, response) => {
    seen.push(request.headers.authorization);
    response.writeHead(500).end();
  });
  await once(plain.listen(0, '127.0.0.1'), 'listening');
  const text = withServer({ server: `http://127.0.0.1:${(plain.address() as AddressInfo).port}` });
  await auditAsJson(['--kubeconfig', folder.write('config', text)]).finally(() => plain.close());
  expect(seen).toStrictEqual([undefined]);
});
