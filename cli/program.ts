import { Command, Option } from 'commander';
import { TOOL_NAME, TOOL_VERSION } from '../lambda/version.ts';
import type { AuditOptions } from './commands/audit.ts';
import type { RunOptions } from './commands/run.ts';
import { examples, failOnOption, formatOption, withClusterOptions, type ClusterOptions } from './options.ts';

/** Each command is imported when it is called, so that `audit` does not load the AWS SDK. */
export function createProgram(): Command {
  const program = new Command(TOOL_NAME)
    .description(
      'Finds broken admission webhooks, conversion webhooks and stale storedVersions in EKS clusters.',
    )
    .version(TOOL_VERSION)
    .addHelpText('after', examples('$0 demo', '$0 audit --context prod'))
    .exitOverride();

  withClusterOptions(program.command('audit'))
    .description('audit one cluster, keeping no state')
    .option('--probe-admission', 'test admission webhooks with server-side dry runs; needs write rights')
    .option('--save-snapshot <file>', 'record what was read from the cluster')
    .addOption(
      new Option('--snapshot <file>', 'audit a recording instead of a cluster').conflicts([
        'kubeconfig',
        'context',
        'probeAdmission',
      ]),
    )
    .addOption(formatOption('text', 'json'))
    .addOption(failOnOption())
    .addHelpText(
      'after',
      examples(
        '$0 audit --context prod',
        '$0 audit --probe-admission',
        '$0 audit --save-snapshot prod.json',
        '$0 audit --snapshot prod.json --format json',
      ),
    )
    .action(async (options: AuditOptions) => (await import('./commands/audit.ts')).audit(options));

  program
    .command('run')
    .description('run the scheduled job once, in this process')
    .requiredOption('--config <file>', 'the configuration, as YAML or JSON')
    .addOption(formatOption('text', 'json'))
    .addHelpText('after', examples('$0 run --config auditor.yaml'))
    .action(async (options: RunOptions) => (await import('./commands/run.ts')).run(options));

  withClusterOptions(program.command('rbac'))
    .description(
      "print the auditor's read-only role; given a cluster, add reads on its CRDs that use conversion",
    )
    .addHelpText('after', examples('$0 rbac | kubectl apply -f -', '$0 rbac --context prod > rbac.yaml'))
    .action(async (options: ClusterOptions) => (await import('./commands/rbac.ts')).rbac(options));

  program
    .command('demo')
    .description('run the scheduled job on a recorded sample fleet')
    .option('--store <folder>', 'where to keep the runs (default: a new temporary folder)')
    .addHelpText('after', examples('$0 demo'))
    .action(async (options: { store?: string }) => (await import('./commands/demo.ts')).demo(options));

  return program;
}
