import { createReadStream } from 'node:fs';
import { InputError } from '../../lambda/errors.ts';
import { fileError } from '../../lambda/input/text-file.ts';
import type { Catalogue } from '../../lambda/products/schema.ts';
import { oneLine } from '../../lambda/text.ts';
import { linesOf } from '../explain/lines.ts';
import { explainLines, type Entry } from '../explain/tally.ts';
import { renderExplanation, type CheckedEntry } from '../render/explanation.ts';
import { print, printJson } from '../render/terminal.ts';
import { catalogueOf } from '../usage/catalogue.ts';
import { EXIT } from '../usage/exit-codes.ts';
import type { ClusterOptions, ProductOptions } from '../usage/options.ts';

export interface ExplainOptions extends ClusterOptions, ProductOptions {
  format: 'text' | 'json';
}

export async function explain(file: string | undefined, options: ExplainOptions): Promise<void> {
  const catalogue = catalogueOf(options);
  const { lines, entries: fromLogs } = await readLogs(file === '-' ? undefined : file, catalogue);
  const isGivenCluster = options.kubeconfig !== undefined || options.context !== undefined;
  const { entries, isComplete } = isGivenCluster
    ? await checkedLive(fromLogs, catalogue, options)
    : { entries: fromLogs, isComplete: true };
  if (options.format === 'json') printJson({ schemaVersion: 1, lines, entries });
  else print(renderExplanation(entries, lines));
  if (entries.some(({ verdict }) => verdict === 'fault')) process.exitCode = EXIT.findings;
  else process.exitCode = isComplete ? EXIT.clean : EXIT.incomplete;
}

async function readLogs(file: string | undefined, catalogue: Catalogue): ReturnType<typeof explainLines> {
  const source = file ?? 'standard input';
  if (file === undefined && process.stdin.isTTY) process.stderr.write('Paste the log, then press Ctrl-D.\n');
  const bytes = file === undefined ? process.stdin : createReadStream(file);
  try {
    return await explainLines(
      linesOf(bytes, source),
      catalogue.flatMap(({ logLines }) => logLines),
    );
  } catch (error) {
    throw error instanceof InputError ? error : fileError(source, error);
  }
}

async function checkedLive(
  entries: Entry[],
  catalogue: Catalogue,
  options: ClusterOptions,
): Promise<{ entries: CheckedEntry[]; isComplete: boolean }> {
  const [{ withCluster }, { collect }, { evaluate }, { checkLive }] = await Promise.all([
    import('../kubeconfig/with-cluster.ts'),
    import('../../lambda/collect/kubernetes/collect.ts'),
    import('../../lambda/evaluate/evaluate.ts'),
    import('../explain/check-live.ts'),
  ]);
  const snapshot = await withCluster(options, (client, cluster) => collect(client, cluster, { catalogue }));
  const result = evaluate(snapshot, catalogue);
  if (snapshot.unreachable)
    process.stderr.write(`${oneLine(`${result.id} could not be audited: ${snapshot.unreachable.error}`)}\n`);
  return {
    entries: entries.map((entry) => ({ ...entry, live: checkLive(entry, snapshot, result) })),
    isComplete: !snapshot.unreachable,
  };
}
