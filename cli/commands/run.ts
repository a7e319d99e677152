import { readConfig } from '../../lambda/config/read-config.ts';
import { awsReportJob } from '../../lambda/job/aws-report-job.ts';
import { awsStage } from '../../lambda/job/aws-stage.ts';
import { suppressionNotes } from '../../lambda/job/commit.ts';
import { eksFleet } from '../../lambda/job/eks-fleet.ts';
import { runJob } from '../../lambda/job/run.ts';
import { findingsOf } from '../../lambda/model/run-report.ts';
import { endingOf, ENDINGS, fleetSummary, severityCounts, tally } from '../../lambda/render/summary.ts';
import { oneLine } from '../../lambda/text.ts';
import { print, printJson } from '../render/terminal.ts';
import { catalogueOf } from '../usage/catalogue.ts';
import type { ProductOptions } from '../usage/options.ts';

export interface RunOptions extends ProductOptions {
  config: string;
  format: 'text' | 'json';
}

export async function run(options: RunOptions): Promise<void> {
  const config = readConfig(options.config);
  const stage = await awsStage(config, catalogueOf(options, config), options.config);
  // Metrics are log lines, so they go with the logs.
  const reportJob = awsReportJob(stage, options.config, (line) => process.stderr.write(`${line}\n`));
  const job = { ...reportJob, fleet: eksFleet(config, stage.catalogue, stage.homeRegion) };
  const reported = await runJob(job, new Date());
  if (!reported)
    throw new Error("a newer run has been stored, so this one changed nothing; check this machine's clock");
  const { report, reportKey } = reported;
  if (options.format === 'json') {
    printJson(report);
    return;
  }
  const drift = tally(
    ['new', 'worsened', 'unchanged', 'unverified', ...ENDINGS],
    [...report.ledger.open.map(({ change }) => change), ...report.closed.map(endingOf)],
  );
  print(`${fleetSummary(report.clusters)} Findings: ${severityCounts(findingsOf(report)) || 'none'}.`);
  if (drift) print(`Since the last run: ${drift}.`);
  for (const note of [...report.warnings, ...suppressionNotes(report)]) print(oneLine(note));
  print(`Report: ${job.store.locate(reportKey)}`);
}
