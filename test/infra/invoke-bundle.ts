import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runNode24 } from '../lab/index.ts';

/** The outcome goes to a file, so that standard output holds only what the function wrote. */
const RUNTIME = `
  import { readFileSync, writeFileSync } from 'node:fs';
  import { pathToFileURL } from 'node:url';
  const { handler, event, timeoutSeconds, outcomeFile } = JSON.parse(readFileSync(0, 'utf8'));
  function finish(outcome) {
    writeFileSync(outcomeFile, JSON.stringify(outcome));
    process.stdout.write('', () => process.stderr.write('', () => process.exit(0)));
  }
  const [file, name] = handler.split('.');
  const exported = await import(pathToFileURL(file + '.mjs'));
  const deadline = Date.now() + timeoutSeconds * 1000;
  setTimeout(() => finish({ error: { name: 'Sandbox.Timedout', message: 'Task timed out' } }), timeoutSeconds * 1000);
  exported[name](event, { getRemainingTimeInMillis: () => deadline - Date.now() }).then(
    (result) => finish({ result }),
    (error) => {
      console.error(error);
      finish({ error: { name: error.name, message: error.message } });
    },
  );
`;

interface Invocation {
  bundle: string;
  /** As in the template, such as `index.handler`. */
  handler: string;
  timeoutSeconds: number;
  env: NodeJS.ProcessEnv;
  event?: unknown;
}

export interface Outcome {
  result?: unknown;
  /** Set if the handler threw, ran out of time or died. */
  error?: { name: string; message: string };
  stdout: string;
  stderr: string;
}

/** Calls a function's handler in a new Node 24 process, which ends at the function's timeout. */
export async function invokeBundle({ bundle, env, ...call }: Invocation): Promise<Outcome> {
  const outcomeFile = join(mkdtempSync(join(process.env.LAB_SCRATCH!, 'invoke-')), 'outcome.json');
  const { stdout, stderr } = await runNode24(['--input-type=module', '--eval', RUNTIME], {
    cwd: bundle,
    env,
    input: JSON.stringify({ event: {}, ...call, outcomeFile }),
  });
  if (!existsSync(outcomeFile))
    return { error: { name: 'Runtime.ExitError', message: stderr }, stdout, stderr };
  return { ...JSON.parse(readFileSync(outcomeFile, 'utf8')), stdout, stderr };
}
