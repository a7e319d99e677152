import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runNode24 } from '../lab/index.ts';

/** The result goes to a file, so that standard output holds only what the function wrote. */
const RUNTIME = `
  import { readFileSync, writeFileSync } from 'node:fs';
  import { pathToFileURL } from 'node:url';
  const { handler, event, deadline, resultFile } = JSON.parse(readFileSync(0, 'utf8'));
  const [file, name] = handler.split('.');
  const exported = await import(pathToFileURL(file + '.mjs'));
  const result = await exported[name](event, { getRemainingTimeInMillis: () => deadline - Date.now() });
  writeFileSync(resultFile, JSON.stringify(result ?? null));
  process.exit(0);
`;

export interface Invocation {
  bundle: string;
  /** As in the template, such as `index.handler`. */
  handler: string;
  timeoutSeconds: number;
  env: NodeJS.ProcessEnv;
  event?: unknown;
}

/** Calls a function's handler in a new Node 24 process. Rejects with its log if the handler throws. */
export async function invokeBundle({ bundle, handler, timeoutSeconds, env, event = {} }: Invocation) {
  const resultFile = join(mkdtempSync(join(process.env.LAB_SCRATCH!, 'invoke-')), 'result.json');
  const input = JSON.stringify({ handler, event, deadline: Date.now() + timeoutSeconds * 1000, resultFile });
  const { code, stdout, stderr } = await runNode24(['--input-type=module', '--eval', RUNTIME], {
    cwd: bundle,
    env,
    input,
  });
  assert.equal(code, 0, stderr);
  return { result: JSON.parse(readFileSync(resultFile, 'utf8')), stdout, stderr };
}
