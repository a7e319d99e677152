import { readConfig } from '../../lambda/config/config.ts';
import { awsJob } from '../../lambda/job/aws-job.ts';
import { keys } from '../../lambda/job/records.ts';
import { runJob } from '../../lambda/job/run.ts';
import { fleetSummary, severityCounts } from '../../lambda/render/summary.ts';
import { print, printJson } from '../terminal.ts';

export interface RunOptions {
  config: string;
  format: 'text' | 'json';
}

export async function run(options: RunOptions): Promise<void> {
  // Metrics are log lines, so they go with the logs.
  const job = await awsJob(readConfig(options.config), options.config, (line) =>
    process.stderr.write(`${line}\n`),
  );
  const report = await runJob(job, new Date());
  if (options.format === 'json') {
    printJson(report);
    return;
  }
  const findings = [...report.scopeFindings, ...report.clusters.flatMap((cluster) => cluster.findings)];
  print(`${fleetSummary(report.clusters)} Findings: ${severityCounts(findings) || 'none'}.`);
  print(`Report: ${job.store.locate(keys.report(report.runId))}`);
}
