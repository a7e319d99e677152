import { execFile, type ExecFileException } from 'node:child_process';
import { dirname, resolve } from 'node:path';
import type { Cluster, User } from '@kubernetes/client-node';
import * as z from 'zod';
import { oneLine, truncate } from '../../lambda/text.ts';
import type { ExecEntry } from './schema.ts';

const MAX_TIMER_MS = 2 ** 31 - 1;
const MAX_COMPLAINT_LENGTH = 500;

const answerSchema = z.object({
  status: z
    .object({
      token: z.string().optional(),
      clientCertificateData: z.string().optional(),
      clientKeyData: z.string().optional(),
    })
    .refine(({ token, clientKeyData }) => Boolean(token) || Boolean(clientKeyData)),
});

type Credentials = Pick<User, 'token' | 'certData' | 'keyData'>;

/** The library's own runner has no time limit, hides a plugin's prompts and quotes its output in errors. */
export async function runExecPlugin(
  exec: ExecEntry,
  kubeconfig: string,
  cluster: Cluster,
  deadline: number,
): Promise<Credentials> {
  // kubectl finds a relative command beside the kubeconfig.
  const command = /[/\\]/.test(exec.command) ? resolve(dirname(kubeconfig), exec.command) : exec.command;
  const options = {
    env: environmentFor(exec, cluster),
    timeout: Math.min(Math.max(Math.ceil(deadline - Date.now()), 1), MAX_TIMER_MS),
  };
  const output = await new Promise<string>((succeed, fail) => {
    const child = execFile(command, exec.args, options, (error, stdout, stderr) => {
      if (error) fail(new Error(oneLine(`the exec plugin ${exec.command} ${failure(error, stderr, exec)}`)));
      else succeed(stdout);
    });
    child.stdin?.end();
    child.stderr?.pipe(process.stderr);
  });
  return credentialsIn(output, exec);
}

function environmentFor(exec: ExecEntry, { server, caData }: Cluster): NodeJS.ProcessEnv {
  const cluster = exec.provideClusterInfo ? { server, 'certificate-authority-data': caData } : undefined;
  const info = { apiVersion: exec.apiVersion, kind: 'ExecCredential', spec: { interactive: false, cluster } };
  return {
    ...process.env,
    ...Object.fromEntries(exec.env.map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify(info),
  };
}

function failure({ code, killed, signal }: ExecFileException, stderr: string, exec: ExecEntry): string {
  if (code === 'ENOENT') return `was not found. ${exec.installHint ?? ''}`;
  if (typeof code === 'string') return `could not be run (${code})`;
  if (killed) return 'gave no answer in time';
  const complaint = truncate(stderr.trim(), MAX_COMPLAINT_LENGTH);
  return `exited with ${code ?? signal ?? 'an error'}${complaint && `: ${complaint}`}`;
}

function credentialsIn(output: string, { command }: ExecEntry): Credentials {
  try {
    const { token, clientCertificateData, clientKeyData } = answerSchema.parse(JSON.parse(output)).status;
    return {
      ...(token && { token }),
      ...(clientCertificateData && { certData: btoa(clientCertificateData) }),
      ...(clientKeyData && { keyData: btoa(clientKeyData) }),
    };
  } catch {
    throw new Error(`the exec plugin ${command} did not print an ExecCredential with a token or a key`);
  }
}
