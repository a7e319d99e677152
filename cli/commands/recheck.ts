import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { readConfig } from '../../lambda/config/read-config.ts';
import { InputError } from '../../lambda/errors.ts';
import { STATE_KEY } from '../../lambda/evidence/layout.ts';
import { awsReportJob } from '../../lambda/job/aws-report-job.ts';
import { awsStage } from '../../lambda/job/aws-stage.ts';
import { eksFleet } from '../../lambda/job/eks-fleet.ts';
import { clustersMatching } from '../../lambda/job/recheck.ts';
import { runRecheck } from '../../lambda/job/run.ts';
import { runReportSchema, type RunReport } from '../../lambda/model/run-report.ts';
import { stateSchema } from '../../lambda/model/state.ts';
import { getJson, requireJson } from '../../lambda/store/store.ts';
import { renderRecheck } from '../render/recheck.ts';
import { print, printJson } from '../render/terminal.ts';
import { stackOutputs } from '../stored/deployed-stack.ts';
import { execute } from '../stored/execution.ts';
import { storesFrom } from '../stored/stores.ts';
import { catalogueOf } from '../usage/catalogue.ts';
import { EXIT } from '../usage/exit-codes.ts';
import { configOrStack, type HubOptions, type ProductOptions } from '../usage/options.ts';

const MOST_ATTEMPTS = 3;

export interface RecheckOptions extends HubOptions, ProductOptions {
  cluster: string[];
  format: 'text' | 'json';
}

/** Undefined if another run committed first. That one may have looked before the fix, so it is no answer. */
type Attempt = () => Promise<RunReport | undefined>;

export async function recheck(options: RecheckOptions): Promise<void> {
  const attempt = await configOrStack(
    options,
    (file) => fromHere(file, options),
    (stack) => fromStack(stack, options),
  );
  let report: RunReport | undefined;
  for (let count = 0; count < MOST_ATTEMPTS && !report; count++) report = await attempt();
  if (!report) throw new Error("other runs kept committing first; try again, and check this machine's clock");

  if (options.format === 'json') printJson(report);
  else for (const line of renderRecheck(report)) print(line);
  if (report.recheck?.missed.length || report.clusters.some(({ status }) => status !== 'audited'))
    process.exitCode = EXIT.incomplete;
}

async function fromHere(file: string, options: RecheckOptions): Promise<Attempt> {
  const config = readConfig(file);
  const stage = await awsStage(config, catalogueOf(options, config), file);
  const reportJob = awsReportJob(stage, file, (line) => process.stderr.write(`${line}\n`));
  const job = { ...reportJob, fleet: eksFleet(config, stage.catalogue, stage.homeRegion) };
  return async () => (await runRecheck(job, options.cluster, new Date()))?.report;
}

async function fromStack(stack: string, { cluster: patterns }: RecheckOptions): Promise<Attempt> {
  const [{ StateMachineArn }, { store, stateStore }] = await Promise.all([
    stackOutputs(stack),
    storesFrom({ stack }),
  ]);
  if (StateMachineArn === undefined) throw new InputError(`stack ${stack} names no state machine`);
  // Checked here, so that a typing mistake is no failed execution.
  const state = await getJson(stateStore, STATE_KEY, stateSchema);
  if (!state?.head) throw new InputError('no run has been stored yet, so there is nothing to recheck');
  clustersMatching(patterns, state.ledger);

  const outputSchema = z.object({ reportKey: z.string().optional() });
  return async () => {
    const { reportKey } = await execute(
      StateMachineArn,
      `recheck-${randomUUID()}`,
      { recheck: patterns },
      outputSchema,
    );
    if (reportKey === undefined) return undefined;
    const report = await requireJson(store, reportKey, runReportSchema);
    if (!report.recheck)
      process.stderr.write(`Stack ${stack} is older than recheck, so it audited the whole fleet.\n`);
    return report;
  };
}
