import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { isGzip } from '../../../lambda/input/text-file.ts';
import { run, type Aws } from '../../lab/index.ts';
import { readMetrics } from '../publish/read-metrics.ts';

const COMMAND = fileURLToPath(new URL('../../../dist/cli/main.js', import.meta.url));

export const textOf = (body: Buffer) => (isGzip(body) ? gunzipSync(body) : body).toString();

let runs = 0;

/** The built `run` command, with a new topic and a new folder as its store. */
export async function runCommand(aws: Aws, config: object, env: NodeJS.ProcessEnv = {}) {
  const folder = mkdtempSync(join(process.env.LAB_SCRATCH!, 'run-'));
  const store = join(folder, 'store');
  const file = join(folder, 'config.json');
  const topic = await aws.createTopic(`alerts-${++runs}`);
  writeFileSync(file, JSON.stringify({ regions: ['us-east-1'], store, topicArn: topic.arn, ...config }));

  const { code, stdout, stderr } = await run(
    process.execPath,
    [COMMAND, 'run', '--config', file, '--format', 'json'],
    { env: { ...aws.env, ...env } },
  );
  return {
    code,
    stdout,
    stderr,
    report: code === 0 ? JSON.parse(stdout) : undefined,
    alerts: await topic.takeMessages(),
    metrics: readMetrics(stderr),
    storedFiles: () =>
      readdirSync(store, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => textOf(readFileSync(join(entry.parentPath, entry.name)))),
  };
}
