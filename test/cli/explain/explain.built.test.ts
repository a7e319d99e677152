import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { linesOf, MAX_LINE_LENGTH } from '../../../cli/explain/lines.ts';
import { explainLines } from '../../../cli/explain/tally.ts';
import { refusingEndpoint } from '../../lab/host/network.ts';
import { runCli } from '../run-cli.ts';
import { scratchFolder } from '../scratch-folder.ts';

const fromChunks = (chunks: Buffer[]) => explainLines(linesOf(Readable.from(chunks), 'log'));
const read = async (...lines: string[]) => (await fromChunks([Buffer.from(lines.join('\n'))])).entries;
const call = (error: string, name = 'check.shop.example') =>
  `Internal error occurred: failed calling webhook "${name}": failed to call webhook: Post "https://shop.tools.svc:443/check?timeout=10s": ${error}`;
const FAULT = call('tls: failed to verify certificate: x509: certificate signed by unknown authority');
const FOUND = { verdict: 'fault', kind: 'unknown-authority', webhook: 'check.shop.example' };
const EOF = 'http: TLS handshake error from 10.0.0.1:4312: EOF';
const CONFLICT =
  'failed to update webhook: Operation cannot be fulfilled on validatingwebhookconfigurations.admissionregistration.k8s.io "shop": the object has been modified; please apply your changes to the latest version and try again';
const START = Date.parse('2026-03-04T10:00:00Z');
const iso = (minute: number) => new Date(START + minute * 60_000).toISOString();
const klog = (minute: number) => `E0304 ${iso(minute).slice(11, 19)}.000001       1 sync.go:7]`;
const json = (ts: unknown, error: string) =>
  JSON.stringify({ level: 'error', ts, msg: 'Reconciler error', error });
const range = (length: number) => Array.from({ length }, (_, index) => index);
const wrap = (text: string, width: number) =>
  text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, 'g'))!;

describe('formats', () => {
  test.each<[string, (minute: number) => string]>([
    ['JSON with ISO times', (m) => json(iso(m), FAULT)],
    ['no-break spaces', (m) => json(iso(m), FAULT).replaceAll(' ', '\u00a0')],
    ['JSON with a zone', (m) => json(iso(m + 120).replace('Z', '+0200'), FAULT)],
    ['JSON with epoch seconds', (m) => json(START / 1000 + m * 60 + 0.25, FAULT)],
    ['JSON with epoch milliseconds', (m) => json(START + m * 60_000 + 0.5, FAULT)],
    ['JSON with the time last', (m) => JSON.stringify({ until: iso(9999), error: FAULT, time: iso(m) })],
    [
      'zap console',
      (m) =>
        `${iso(m)}\tERROR\tReconciler error\t${JSON.stringify({ error: FAULT })}\nmain.run\n\t/src/webhook/error.go:12`,
    ],
    [
      'zap console with epoch times',
      (m) => `${(START / 1000 + m * 60).toExponential(9).replace('+9', '+09')}\tERROR\t${FAULT}`,
    ],
    ['kubectl logs --prefix', (m) => `[pod/shop-webhook-0/main] ${json(iso(m), FAULT)}`],
    ['stern', (m) => `tools shop-webhook-7d9f-x2x4z main ${iso(m)} ${FAULT}`],
    [
      'Argo CD',
      (m) => `time="${iso(m)}" level=info msg=${JSON.stringify(`Sync failed: ${FAULT}`)} application=shop`,
    ],
    [
      'Terraform in CI',
      (m) =>
        ['╷', ...wrap(`Error: ${FAULT}`, 76).map((line) => `│ ${line}`), '╵']
          .map((line) => `${iso(m)} ${line}`)
          .join('\n'),
    ],
  ])('%s', async (_name, line) => {
    expect(await read(...[3, 0, 7].map(line))).toMatchObject([
      { ...FOUND, count: 3, firstSeen: '2026-03-04T10:00:00Z', lastSeen: '2026-03-04T10:07:00Z' },
    ]);
  });

  test("klog, with the API server's own wording", async () => {
    expect(
      await read(
        `${klog(0)} "Unhandled Error" err=${JSON.stringify(FAULT)}`,
        `${klog(7)} Failed calling webhook, failing open check.shop.example: ${FAULT}`,
      ),
    ).toMatchObject([{ ...FOUND, count: 2, firstSeen: '03-04 10:00:00', lastSeen: '03-04 10:07:00' }]);
  });

  test('several errors in a line each keep their own cause', async () => {
    const refused =
      'CustomResourceDefinition.apiextensions.k8s.io "carts.shop.example" is invalid: [spec.x: Required value, status.storedVersions[0]: Invalid value: "v1": must appear in spec.versions]';
    expect(
      await read(
        `one or more objects failed to apply, reason: ${call('odd', 'a.example')},error when patching "x": timed out,${FAULT},${refused}`,
      ),
    ).toMatchObject([
      FOUND,
      { kind: 'stored-version-refused', crd: 'carts.shop.example' },
      { verdict: 'unknown', webhook: 'a.example' },
    ]);
  });

  test.each([
    [FAULT, FOUND],
    [
      call(
        'x509: certificate has expired or is not yet valid: current time 2026-03-04T10:00:00Z is after 2026-01-01T00:00:00Z',
      ),
      { kind: 'certificate-expired', firstSeen: undefined },
    ],
    [
      'the list could not be read: conversion webhook for shop.example/v1, Kind=Cart failed: Post "https://a.b.svc:443/?timeout=30s": no endpoints available for service "a"',
      { kind: 'no-endpoints', groupKind: 'Cart.shop.example' },
    ],
  ])('wrapped at any width, boxed, quoted or bare: %#', async (message, found) => {
    for (const width of range(61).map((extra) => 60 + extra)) {
      for (const margin of ['│ ', '> ', '']) {
        const lines = [
          ...wrap(`Error: ${message}`, width),
          '',
          '  with helm_release.webhook,',
          '  on main.tf line 3:',
        ].map((line) => margin + line);
        expect({ width, margin, entries: await read(...lines, ...lines) }).toMatchObject({
          width,
          margin,
          entries: [{ ...found, count: 2 }],
        });
      }
    }
  });

  test.each([
    ['http: TLS handshake error from 10.0.0.1:1: remote error: tls: bad certificate', 'bad-certificate'],
    ['no endpoints available for service "a-load-balancer-webhook-service"', 'no-endpoints'],
    ['x509: certificate relies on legacy Common Name field, use SANs instead', 'certificate-without-san'],
    ['conversion webhook ... no service port 8443 found for service "shop"', 'port-not-found'],
    ['request to convert CR from an invalid group/version: shop.example/v1', 'objects-stranded'],
  ])('pasted twice: %s', async (line, kind) => {
    expect(await read(line, line)).toMatchObject([{ kind, verdict: 'fault', count: 2 }]);
  });
});

describe('groups', () => {
  test.each<(name: string) => string>([
    (name) => `no endpoints available for service "${name}"`,
    (name) => `service "${name}" not found`,
    (name) => `Post "https://shop.${name}.svc:443/check": context deadline exceeded`,
    (name) => `failed to call webhook: Post "https://${name}.example/check": context deadline exceeded`,
    (name) => `x509: certificate is valid for localhost, not ${name}.tools.svc`,
    (name) => FAULT.replace('shop.tools', `${name}.tools`),
    (name) => `request to convert CR from an invalid group/version: ${name}.example/v1`,
    (name) => `request to convert CR to an invalid group/version: shop.example/${name}`,
    (name) => `status.storedVersions[0]: Invalid value: "${name}": must appear in spec.versions`,
  ])('faults that differ in one name stay apart: %#', async (message) => {
    expect(await read(...['first', 'second', 'first'].map(message))).toMatchObject([
      { verdict: 'fault', count: 2, cause: expect.stringContaining('first') },
      { verdict: 'fault', count: 1, cause: expect.stringContaining('second') },
    ]);
  });

  test('their number is bounded, and every message is still counted', async () => {
    const entries = await read(...range(1500).map((n) => `no endpoints available for service "s${n}"`));
    expect(entries).toHaveLength(1001);
    expect(entries[0]).toMatchObject({ count: 500, cause: expect.stringContaining('Others of this kind') });
  });
});

describe('verdicts', () => {
  test.each([
    ['livenessProbe.timeoutSeconds must be at most 5', 'denied'],
    ['spec.timeout: Invalid value: "0s"', 'denied'],
    ['timeout must be set, as must the annotation proxy-read-timeout', 'denied'],
    ['autoscaling.knative.dev/panic-window-percentage is out of range', 'denied'],
    ['cannot check timeoutSeconds: dial tcp 10.0.0.9:443: i/o timeout', 'unknown'],
    ['net/http: TLS handshake timeout, giving up', 'unknown'],
    ['timeout waiting for the policy cache', 'unknown'],
    ['upstream request timeout', 'unknown'],
    ['failed to verify image: connection timeout after 10s', 'unknown'],
    ['rpc error: timeout calling vault', 'unknown'],
    ['java.net.SocketTimeoutException', 'unknown'],
    ['net/http: request canceled (Client.Timeout exceeded while awaiting headers)', 'unknown'],
    ['a timeout of 90s exceeds the limit, and "timeout" is required', 'denied'],
    ['panic: runtime error', 'unknown'],
  ])('a denial that says "%s" is %s', async (reason, kind) => {
    expect(await read(`admission webhook "a.example" denied the request: ${reason}`)).toMatchObject([
      { kind },
    ]);
  });

  const harmless = { verdict: 'harmless', nextStep: expect.stringContaining('Do not turn webhooks off') };

  test('a closed handshake is harmless', async () => {
    const reset = EOF.replace('EOF', 'read tcp 10.0.0.2:8443->10.0.0.1:4312: read: connection reset by peer');
    expect(await read(EOF, reset, json(iso(0), `${EOF}\n`))).toMatchObject([{ ...harmless, count: 3 }]);
  });

  const conflicts = (minutes: number[]) => minutes.map((minute) => json(iso(minute), CONFLICT));
  test.each([
    ['in a burst', conflicts(range(200).map((n) => n / 100)), harmless],
    ['in a burst at each daily restart', conflicts(range(2400).map((n) => (n % 12) * 1440)), harmless],
    ['that has stopped', [...conflicts(range(30)), json(iso(90), 'other')], harmless],
    ['that never stops', conflicts(range(30)), { verdict: 'fault' }],
    ['that began long after a burst', conflicts([-99999, ...range(30)]), { verdict: 'fault' }],
    [
      'in klog, among dated lines',
      [...range(30).map((m) => `${klog(m)} ${CONFLICT}`), json(iso(30), 'other')],
      { verdict: 'fault' },
    ],
    ['often, with no times', range(200).map(() => CONFLICT), { verdict: 'unknown' }],
  ])('a conflict %s', async (_name, lines, expected) => {
    expect(await read(...lines)).toMatchObject([{ ...expected, configuration: 'shop' }]);
  });

  const UNKNOWN = [
    call('odd'),
    'failed calling webhook "check.shop.example": something that nobody has seen',
    JSON.stringify({ error: call('odd'), timeout: '10s' }),
    JSON.stringify({ level: 'error', logger: 'webhook', msg: 'odd', stacktrace: 'github.com/a/b.Run' }),
    'admission webhook "a.example" denied the request: dial tcp 10.0.0.9:443: connection refused',
    EOF.replace('EOF', 'odd'),
  ];
  const OTHER = [
    'Failed to pull image "registry.example/webhook:1": x509: certificate signed by unknown authority',
    'failed to reach the database: connection refused',
    '{"level":"info","logger":"webhook","msg":"will retry if it has failed"}',
    `${iso(0)}\tINFO\twebhook\tregistered admission webhook "a.example", error budget 3`,
    'shop-webhook-7d9f-x2x4z   0/1   Error   3   5m',
    'shop-webhook-7d9f-x2x4z webhook error reading the cache: timeout',
    '[pod/webhook/webhook] error: no such host',
    `${klog(0)} "Error syncing pod" pod="tools/shop-webhook-0" err="timeout"`,
    'Operation cannot be fulfilled on pods "shop-webhook-0": the object has been modified',
  ];
  test.each(UNKNOWN)('unknown, whatever follows: %s', async (line) => {
    for (const next of ['', ...OTHER]) {
      expect({ next, entries: await read(line, next) }).toMatchObject({
        next,
        entries: [{ verdict: 'unknown', count: 1 }],
      });
    }
  });
  test.each(OTHER)('passed over: %s', async (line) => expect(await read(line)).toEqual([]));
});

describe('input', () => {
  const LINES = [json(iso(0), `${FAULT} é😀`), EOF, '', `│ Error: ${call('odd')}`, `${klog(1)} ${CONFLICT}`];
  const encodings = [
    (text: string) => Buffer.from(text),
    (text: string) => Buffer.from(`\uFEFF${text}`),
    (text: string) => gzipSync(text),
    (text: string) => gzipSync(Buffer.from(`\uFEFF${text}`, 'utf16le')),
    (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
    (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
  ];

  test('encoding, gzip, line ends, colour and chunking change nothing', async () => {
    const clean = await fromChunks([Buffer.from(LINES.join('\n'))]);
    expect(clean.entries).toHaveLength(4);
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...encodings),
        fc.constantFrom('\n', '\r\n'),
        fc.boolean(),
        fc.array(fc.integer({ min: 1, max: 99 }), { minLength: 1 }),
        async (encode, end, isColoured, sizes) => {
          const bytes = encode(
            LINES.map((line) => (isColoured ? `\u001b[1;31m${line}\u001b[0m` : line)).join(end),
          );
          const chunks: Buffer[] = [];
          for (let at = 0; at < bytes.length; at += chunks.at(-1)!.length)
            chunks.push(bytes.subarray(at, at + sizes[chunks.length % sizes.length]));
          expect(await fromChunks(chunks)).toEqual(clean);
        },
      ),
      { seed: 1 },
    );
  });

  test('no stray bytes in a log throw', async () => {
    const piece = fc.oneof(
      fc.uint8Array(),
      fc.constantFrom(...LINES, '\n', '9999-99-99 99:99:99 ', '"ts":9999999999999999999,', '"ts":9.9e+9,'),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(piece), async (pieces) => {
        const chunks = ['\n'.repeat(512), ...pieces].map((part) => Buffer.from(part));
        expect((await fromChunks(chunks)).entries).toBeInstanceOf(Array);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test.each([
    ['a zip archive', Buffer.concat([Buffer.from('PK\x03\x04'), gzipSync(FAULT)]), 'binary data'],
    ['UTF-16 with no mark', Buffer.from(FAULT, 'utf16le'), 'no byte-order mark'],
    [
      'UTF-16 appended to UTF-8',
      Buffer.concat([Buffer.from(`${EOF}\n`.repeat(99)), Buffer.from(FAULT, 'utf16le')]),
      'no byte-order mark',
    ],
    ['gzip that was cut short', gzipSync(FAULT).subarray(0, 60), 'unexpected end of file'],
  ])('%s is refused, and not called clean', (_name, bytes, words) =>
    expect(fromChunks([bytes])).rejects.toThrow(words),
  );

  test('the zeros that rotation leaves are passed over', async () => {
    expect(await read('\0'.repeat(9999) + FAULT)).toMatchObject([FOUND]);
  });

  test('a line over the limit is refused', () =>
    expect(read('x'.repeat(MAX_LINE_LENGTH + 1))).rejects.toThrow('over 4 MiB'));
});

describe('the command', () => {
  const { write, path } = scratchFolder();

  test.each([
    ['fault.log', FAULT, 1, 'FAULT'],
    ['fault.log.gz', gzipSync(FAULT), 1, 'FAULT'],
    ['gzip-by-another-name.log', gzipSync(FAULT), 1, 'FAULT'],
    ['unpacked.log.gz', FAULT, 1, 'FAULT'],
    ['noise.log', EOF, 0, 'HARMLESS'],
    ['empty.log', '', 0, 'The log is empty'],
    ['odd.log', call('odd'), 0, 'UNKNOWN'],
    ['escapes.log', call('\u001b]0;title\u0007\u009b'), 0, '\\u001b]0;title\\u0007\\u009b'],
  ])('%s', async (name, content, code, words) => {
    expect(await runCli(['explain', write(name, content)])).toEqual({
      code,
      stdout: expect.stringContaining(words),
      stderr: '',
    });
  });

  test('a harmless log exits 3 if the cluster cannot be reached', async () => {
    const cluster = { server: await refusingEndpoint() };
    const kubeconfig = JSON.stringify({
      'current-context': 'gone',
      contexts: [{ name: 'gone', context: { cluster: 'gone' } }],
      clusters: [{ name: 'gone', cluster }],
    });
    expect(
      await runCli(['explain', write('quiet.log', EOF), '--kubeconfig', write('kubeconfig', kubeconfig)]),
    ).toMatchObject({ code: 3, stderr: expect.stringContaining('gone could not be audited') });
  });

  test('a missing file exits 2', async () => {
    expect(await runCli(['explain', `${path}/none`])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no such file'),
    });
  });
});
