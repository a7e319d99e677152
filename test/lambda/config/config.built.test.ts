import { required } from '../../../lambda/config/config.ts';
import { readConfig } from '../../../lambda/config/read-config.ts';
import { InputError } from '../../../lambda/errors.ts';
import { runCli } from '../../cli/run-cli.ts';
import { scratchFolder } from '../../cli/scratch-folder.ts';

const folder = scratchFolder();
const file = folder.write('auditor.yaml', '');
const read = (content: string | Uint8Array) => readConfig(folder.write('auditor.yaml', content));
const SAMPLE = 'accounts:\n  - 012345678901\nregions: [us-east-1]\nstore: runs\n';

test('account ids typed without quotes keep their leading zeros', () => {
  const ids = ['012345670123', '000000000089', '111111111111'];
  expect(read(`accounts: [${ids.join(', ')}]`).accounts).toEqual(ids);
});

test('an external id of digits is kept as typed, or quotes are asked for', () => {
  expect(() => read('externalId: 1e5')).toThrow('externalId: expected quoted text');
  expect(read('externalId: 007').externalId).toBe('007');
});

test.each([
  ['CRLF', SAMPLE.replaceAll('\n', '\r\n')],
  ['a byte-order mark', `\ufeff${SAMPLE}`],
  ['UTF-16', Buffer.from(`\ufeff${SAMPLE}`, 'utf16le')],
  ['JSON', '{\n\t"accounts": ["012345678901"],\n\t"regions": ["us-east-1"],\n\t"store": "runs"\n}'],
])('%s changes nothing', (_, content) => {
  expect(read(content)).toEqual(read(SAMPLE));
});

test.each([
  ['acounts: []', 'unknown key "acounts"; did you mean "accounts"?'],
  ['TOPIC_ARN: x', 'unknown key "TOPIC_ARN"; did you mean "topicArn"?'],
  ['ACCOUNTS: x', 'unknown key "ACCOUNTS"; did you mean "accounts"?'],
  ['accounts: [12345678901]', 'accounts[0]: expected a 12-digit account id, got "12345678901"'],
  ['accounts: []', 'accounts: expected at least 1 in the list, got an empty list'],
  ['accounts:', 'accounts: expected a list, got nothing'],
  ['regions: us-east-1', 'regions: expected a list of regions, or all, got "us-east-1"'],
  ['regions: [us-east-1a]', 'regions[0]: expected a region such as eu-west-1, got "us-east-1a"'],
  ['alertAt: urgent', 'alertAt: expected critical or high or medium or low or info, got "urgent"'],
  ['scheduleMinutes: 1', 'scheduleMinutes: expected at least 5, got 1'],
  ['scheduleMinutes: .inf', 'scheduleMinutes: expected a number, got Infinity'],
  [
    'store: https://bucket',
    'store: expected s3://bucket, s3://bucket/prefix or a folder, got "https://bucket"',
  ],
  ['store: s3:/bucket', 'store: expected s3://bucket, s3://bucket/prefix or a folder, got "s3:/bucket"'],
  [
    'store: arn:aws:s3:::bucket',
    'store: expected s3://bucket, s3://bucket/prefix or a folder, got "arn:aws:s3:::bucket"',
  ],
  ['', 'expected a mapping of keys, got nothing'],
])('%j is refused with the file, the key and what was expected', (text, message) => {
  expect(() => read(text)).toThrow(new InputError(`${file}: ${message}`));
});

test.each([
  ['as indentation', SAMPLE.replace('  -', '\u00a0\u00a0-'), 2],
  ['after a colon', SAMPLE.replace('regions: ', 'regions:\u00a0'), 3],
])('a no-break space %s is named as the cause', (_, text, line) => {
  expect(() => read(text)).toThrow(`line ${line} has a no-break space`);
});

test('a huge configuration is refused by its size', () => {
  expect(() => read(`accounts:\n${'  - 012345678901\n'.repeat(2e5)}`)).toThrow('the file is over 2 MiB');
});

test('a no-break space in a comment or a value is not blamed', () => {
  expect(() => read('# see:\u00a0wiki\nexternalId: "a:\u00a0b"\nalertAt: huge')).toThrow(/^[^(]*$/);
});

test('a key that only the stack can fill in is asked for by name', () => {
  expect(() => required(read(SAMPLE), 'topicArn', file)).toThrow(`${file}: topicArn: expected the ARN`);
});

test('a wrong configuration exits 2 with the message alone', async () => {
  expect(await runCli(['run', '--config', folder.write('auditor.yaml', 'region: [us-east-1]')])).toEqual({
    code: 2,
    stdout: '',
    stderr: `eks-webhook-auditor: ${file}: unknown key "region"; did you mean "regions"?\n`,
  });
});

const TOPIC = 'topicArn: "arn:aws:sns:us-east-1:111111111111:team"';

test.each([
  ['suppressions: [{rule: a, expires: 2027-01-01}]', 'suppressions[0].reason'],
  ['suppressions: [{rule: a, reason: " ", expires: 2027-01-01}]', 'suppressions[0].reason'],
  ['suppressions: [{rule: a, reason: b}]', 'suppressions[0].expires'],
  ['suppressions: [{rule: a, reason: b, expires: 2027-02-30}]', 'suppressions[0].expires: expected a date'],
  ['suppressions: [{reason: b, expires: 2027-01-01}]', 'at least one of rule, cluster and resource'],
  ['routes: [{name: team}]', 'exactly one of topicArn, emails, slackSecret and pagerDutySecret'],
  [`routes: [{name: team, slackSecret: hook, ${TOPIC}}]`, 'exactly one of'],
  [`routes: [{name: default, ${TOPIC}}]`, 'routes[0].name: expected a name other than'],
  [`routes: [{name: a, ${TOPIC}}, {name: a, ${TOPIC}}]`, 'a name of its own'],
  ['afterRuns: 0', 'afterRuns: expected at least 1'],
  ['remindEveryHours: 0', 'remindEveryHours: expected at least 1'],
  ['settleSeconds: 61', 'settleSeconds: expected at most 60'],
])('the alerting setting %j is refused', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test('a Slack URL given in place of a secret is refused without being repeated', () => {
  const give = () => read('slackSecret: https://hooks.slack.example/services/T0/B0/hidden');
  expect(give).toThrow('never the URL itself');
  expect(give).not.toThrow('hidden');
});

test('unquoted dates, account ids and tag values are read as text', () => {
  const text = `routes: [{name: a, accounts: [012345678901], tags: {tier: 1, live: true}, ${TOPIC}}]
suppressions: [{rule: a, reason: b, expires: 2027-01-01}]`;
  expect(read(text)).toMatchObject({
    routes: [{ accounts: ['012345678901'], tags: { tier: '1', live: 'true' } }],
    suppressions: [{ expires: '2027-01-01' }],
  });
});
