import { collect } from '../../lambda/cluster/collect.ts';
import { evaluate } from '../../lambda/rules/evaluate.ts';
import type { Severity } from '../../lambda/rules/finding.ts';
import { renderCluster } from '../cluster-report.ts';
import { exitCodeFor } from '../exit-codes.ts';
import { withCluster } from '../kubeconfig/with-cluster.ts';
import type { ClusterOptions } from '../options.ts';
import { readSnapshot, writeSnapshot } from '../snapshot-file.ts';
import { print, printJson } from '../terminal.ts';

export interface AuditOptions extends ClusterOptions {
  snapshot?: string;
  saveSnapshot?: string;
  format: 'text' | 'json';
  failOn: Severity;
}

export async function audit(options: AuditOptions): Promise<void> {
  const snapshot =
    options.snapshot === undefined ? await withCluster(options, collect) : readSnapshot(options.snapshot);
  const result = evaluate(snapshot);
  if (options.format === 'json') printJson({ schemaVersion: 1, clusters: [result] });
  else print(renderCluster(result));
  process.exitCode = exitCodeFor([result], options.failOn);
  // After the report, so that a wrong path does not lose it.
  if (options.saveSnapshot !== undefined) writeSnapshot(options.saveSnapshot, snapshot);
}
