import { provision } from './host/provision.mjs';
import { findNamespace, runSandboxed } from './host/sandbox.mjs';

const command = process.argv.slice(2);
if (command.length === 0) {
  console.error('Usage: node test/lab/enter.mjs COMMAND [ARGUMENT...]');
  process.exit(2);
}

const { prefix, problem } = findNamespace();
if (problem) {
  console.error(problem);
  process.exit(1);
}

const { programs, missing } = await provision();
for (const reason of new Set(Object.values(missing))) console.error(reason);
process.exitCode = await runSandboxed(command, { prefix, programs });
