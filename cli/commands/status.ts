import { silencesForRun } from '../../lambda/job/silences.ts';
import { unique } from '../../lambda/lists.ts';
import { isAtLeast, type Severity } from '../../lambda/model/finding.ts';
import { lastRunIn } from '../on-call/last-run.ts';
import { statusOf, type Status } from '../on-call/status.ts';
import { renderStatus } from '../render/status.ts';
import { print, printJson } from '../render/terminal.ts';
import { storesFrom } from '../stored/stores.ts';
import { EXIT } from '../usage/exit-codes.ts';
import type { StatusOptions } from '../usage/on-call.ts';

export async function status(options: StatusOptions): Promise<void> {
  const stores = await storesFrom(options);
  const last = await lastRunIn(stores);
  const { silences, warnings } = await silencesForRun(stores.store, last.report.startedAt);
  const current = statusOf(last, silences, new Date());
  current.warnings = unique([...current.warnings, ...warnings]);
  if (options.format === 'json') printJson(current);
  else print(renderStatus(current));
  if (options.failOn) process.exitCode = exitCodeOf(current, options.failOn);
}

function exitCodeOf({ open, unchecked, clusters, lastRun }: Status, failOn: Severity): number {
  const faults = open.filter(({ audit, suppressed }) => audit !== 'reach' && suppressed === undefined);
  if (faults.some(({ severity }) => isAtLeast(severity, failOn))) return EXIT.findings;
  return lastRun.overdue || unchecked.length > 0 || clusters === 0 ? EXIT.incomplete : EXIT.clean;
}
