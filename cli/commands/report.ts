import { writeFile } from 'node:fs/promises';
import { InputError, messageOf } from '../../lambda/errors.ts';
import { buildReport } from '../../lambda/evidence/report/build.ts';
import { renderCsv } from '../../lambda/evidence/report/csv.ts';
import { renderHtml } from '../../lambda/evidence/report/html/page.ts';
import { renderJson } from '../../lambda/evidence/report/json.ts';
import { selectionOf, type SelectionOptions } from '../../lambda/evidence/report/selection.ts';
import { noEvidenceInWords } from '../../lambda/evidence/report/words.ts';
import { counted, oneLine } from '../../lambda/text.ts';
import { TOOL_NAME } from '../../lambda/version.ts';
import { storesFrom } from '../stored/stores.ts';
import { EXIT } from '../usage/exit-codes.ts';
import type { StoreOptions } from '../usage/options.ts';

const RENDERERS = { html: renderHtml, csv: renderCsv, json: renderJson };

export interface ReportOptions extends StoreOptions, SelectionOptions {
  output?: string;
  format: keyof typeof RENDERERS;
}

export async function report(options: ReportOptions): Promise<void> {
  const selection = selectionOf(options);
  const model = await buildReport(await storesFrom(options), selection, new Date());
  const text = RENDERERS[options.format](model);
  if (options.output === undefined) process.stdout.write(text);
  else
    await writeFile(options.output, text).catch((error: unknown) => {
      throw new InputError(`--output: ${messageOf(error)}`);
    });
  const named = Object.keys(RENDERERS).find((format) => options.output?.endsWith(`.${format}`));
  if (named !== undefined && named !== options.format)
    process.stderr.write(`${TOOL_NAME}: it wrote ${options.format}; for ${named}, add --format ${named}\n`);

  const { problems, noEvidence } = model;
  const [first] = problems;
  const reasons = [
    ...(first ? [`${counted(problems.length, 'file')} could not be used. ${oneLine(first.message)}`] : []),
    ...(noEvidence ? [noEvidenceInWords(noEvidence)] : []),
  ];
  if (reasons.length === 0) return;
  process.stderr.write(`${TOOL_NAME}: the report is incomplete: ${reasons.join(' ')}\n`);
  process.exitCode = EXIT.incomplete;
}
