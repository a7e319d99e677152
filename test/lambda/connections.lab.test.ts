import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { startProxy } from '../cli/kubeconfig/connect-proxy.ts';
import { kubeconfigText } from '../cli/kubeconfig/kubeconfig-text.ts';
import { auditAsJson, runCli } from '../cli/run-cli.ts';
import { scratchFolder } from '../cli/scratch-folder.ts';
import { assertInsideLab, listen } from '../lab/host/network.ts';
import { run, runNode24 } from '../lab/index.ts';

const PRELOAD = new URL('../lab/host/distant-localhost.mjs', import.meta.url).href;
const scratch = scratchFolder();
let server: Awaited<ReturnType<typeof listen>>;
let url: string;

const distant = (port: number | string = server.port) => ({
  NODE_OPTIONS: `--import ${PRELOAD}`,
  DISTANT_PORTS: String(port),
});

beforeAll(async () => {
  assertInsideLab();
  // Stands in for Secrets Manager, Slack and a cluster that refuses the credentials.
  const answer = createServer((request, response) => {
    if (request.headers['x-amz-target']) response.end(JSON.stringify({ SecretString: `${url}/slack` }));
    else if (request.url === '/slack') response.end('ok');
    else response.writeHead(401).end(JSON.stringify({ kind: 'Status', code: 401, message: 'Unauthorized' }));
  });
  server = await listen(answer, '127.0.0.1');
  url = `http://localhost:${server.port}`;
});
afterAll(() => server.close());

describe('a dual-stack host whose IPv4 handshake takes a second', () => {
  const audit = (cluster: object, env: NodeJS.ProcessEnv) => {
    const text = kubeconfigText({ server: url, 'insecure-skip-tls-verify': true, ...cluster }, {});
    return auditAsJson(['--kubeconfig', scratch.write('kubeconfig', text)], env);
  };
  const answered = [{ cause: expect.stringContaining('401') }];

  test("is out of reach with Node's defaults", async () => {
    const script = `net.connect(${server.port}, 'localhost', () => process.exit()).on('error', ({ code }) => console.log(code))`;
    const { stdout } = await run(process.execPath, ['--eval', script], { env: distant() });
    expect(stdout).toBe('ETIMEDOUT\n');
  });

  test('is reached as a cluster', async () => {
    expect((await audit({}, distant())).findings).toMatchObject(answered);
  });

  test('is reached as a proxy', async () => {
    const proxy = await startProxy(`http://127.0.0.1:${server.port}`);
    const { port } = new URL(`http://${proxy.address}`);
    const { findings } = await audit({ 'proxy-url': `http://localhost:${port}` }, distant(port)).finally(
      proxy.stop,
    );
    expect(findings).toMatchObject(answered);
    expect(proxy.tunnels).not.toEqual([]);
  });

  test('is reached as AWS and as Slack', async () => {
    const config = scratch.write('auditor.json', JSON.stringify({ slackSecret: 'hook' }));
    const { stdout } = await runCli(['test-alert', '--config', config], {
      ...distant(),
      AWS_ENDPOINT_URL: url,
    });
    expect(stdout).toMatch(/^accepted +slack/m);
  });

  test.each(readdirSync('dist/lambda'))('is reached from the %s function', async (bundle) => {
    const script = `await import('./dist/lambda/${bundle}/index.mjs'); console.log((await fetch('${url}')).status)`;
    const { stdout } = await runNode24(['--input-type=module', '--eval', script], { env: distant() });
    expect(stdout).toBe('401\n');
  });
});
