import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tsImport } from 'tsx/esm/api';

const SET_UP_AND_RUN = [
  // Distributions keep `ip` outside an ordinary user's PATH.
  '(PATH="$PATH:/usr/sbin:/sbin" && ip link set lo up && ip route add local 10.0.0.0/8 dev lo)',
  'export LAB_NETWORK_NAMESPACE="$(readlink /proc/self/ns/net)"',
  'exec setpriv --pdeathsig KILL "$@"',
].join(' && ');

/** Returns the command prefix that enters a new network namespace, or why there is none. */
export function findNamespace() {
  let refusal;
  for (const flags of ['-n', '-rn']) {
    const prefix = ['unshare', flags, 'sh', '-c', SET_UP_AND_RUN, 'lab'];
    const { status, stderr, error } = spawnSync(prefix[0], [...prefix.slice(1), 'true'], {
      encoding: 'utf8',
    });
    if (status === 0) return { prefix };
    refusal = error?.message ?? stderr.trim();
  }
  return {
    problem:
      `Cannot make a network namespace (${refusal}). ` +
      'The lab needs Linux with util-linux and iproute2, and either root or unprivileged user namespaces.',
  };
}

/** Runs a command with the test environment and a scratch folder, and returns its exit code. */
export async function runSandboxed(command, { prefix = [], programs = {}, env = {} } = {}) {
  // Loaded late: it drops the proxy settings that provisioning may need.
  const { childEnvironment } = await tsImport('../../environment.ts', import.meta.url);
  const projectBin = fileURLToPath(new URL('../../../node_modules/.bin', import.meta.url));
  const scratch = mkdtempSync(join(tmpdir(), 'eks-webhook-lab-'));
  try {
    const [program, ...args] = [...prefix, ...command];
    const child = spawn(program, args, {
      stdio: 'inherit',
      env: childEnvironment({
        PATH: projectBin + delimiter + process.env.PATH,
        LAB_PROGRAMS: JSON.stringify(programs),
        LAB_SCRATCH: scratch,
        ...env,
      }),
    });
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
    const [code] = await once(child, 'exit');
    return code ?? 1;
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}
