import { writeFile } from 'node:fs/promises';
import { InputError, messageOf } from '../../lambda/errors.ts';
import { buildReport } from '../../lambda/evidence/report/build.ts';
import { renderCsv } from '../../lambda/evidence/report/csv.ts';
import { renderHtml } from '../../lambda/evidence/report/html/page.ts';
import { renderJson } from '../../lambda/evidence/report/json.ts';
import { scopeOf, type ScopeOptions } from '../../lambda/evidence/report/scope.ts';
import { selectionOf, type SelectionOptions } from '../../lambda/evidence/report/selection.ts';
import { noEvidenceInWords } from '../../lambda/evidence/report/words.ts';
import { counted, oneLine } from '../../lambda/text.ts';
import { TOOL_NAME } from '../../lambda/version.ts';
import { storesFrom } from '../stored/stores.ts';
import { trustedKeyFrom, type KeyOptions } from '../stored/trusted-key.ts';
import { EXIT } from '../usage/exit-codes.ts';
import type { StoreOptions } from '../usage/options.ts';

const RENDERERS = { html: renderHtml, csv: renderCsv, json: renderJson };

export interface ReportOptions extends StoreOptions, SelectionOptions, ScopeOptions, KeyOptions {
  verifySnapshots?: boolean;
  output?: string;
  format: keyof typeof RENDERERS;
}

export async function report(options: ReportOptions): Promise<void> {
  const selection = selectionOf(options);
  const scope = scopeOf(options);
  const { config, retentionDays, ...stores } = await storesFrom(options);
  const trustedKey = await trustedKeyFrom(options, config).catch((error: unknown) => {
    if (options.publicKey !== undefined) throw error;
    // Reading the store is enough for a report, which then says that the signatures were not checked.
    process.stderr.write(`${TOOL_NAME}: the signatures are not checked: ${oneLine(messageOf(error))}\n`);
    return undefined;
  });
  const checks = { trustedKey, retentionDays, skipSnapshots: !options.verifySnapshots };
  const model = await buildReport(stores, selection, new Date(), { scope, checks });
  const text = RENDERERS[options.format](model);
  if (options.output === undefined) process.stdout.write(text);
  else
    await writeFile(options.output, text).catch((error: unknown) => {
      throw new InputError(`--output: ${messageOf(error)}`);
    });
  const named = Object.keys(RENDERERS).find((format) => options.output?.endsWith(`.${format}`));
  if (named !== undefined && named !== options.format)
    process.stderr.write(`${TOOL_NAME}: it wrote ${options.format}; for ${named}, add --format ${named}\n`);

  const { problems, noEvidence, integrity } = model;
  const [sign] = integrity.problems;
  if (sign)
    process.stderr.write(
      `${TOOL_NAME}: the evidence is NOT intact: ${oneLine(`${sign.key}: ${sign.detail}`)}\n`,
    );
  const [first] = problems;
  const reasons = [
    ...(first ? [`${counted(problems.length, 'file')} could not be used. ${oneLine(first.message)}`] : []),
    ...(noEvidence ? [noEvidenceInWords(noEvidence)] : []),
  ];
  if (reasons.length === 0) return;
  process.stderr.write(`${TOOL_NAME}: the report is incomplete: ${reasons.join(' ')}\n`);
  process.exitCode = EXIT.incomplete;
}
