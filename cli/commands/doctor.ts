import { examineFromHere, examineThroughStack } from '../doctor/examine.ts';
import { showProgress } from '../doctor/progress.ts';
import { renderExamination } from '../render/examination.ts';
import { print, printJson } from '../render/terminal.ts';
import { EXIT } from '../usage/exit-codes.ts';
import { configOrStack, type HubOptions, type ProductOptions } from '../usage/options.ts';

export interface DoctorOptions extends HubOptions, ProductOptions {
  format: 'text' | 'json';
}

export async function doctor(options: DoctorOptions): Promise<void> {
  const progress = showProgress(process.stderr);
  try {
    const examination = await configOrStack(
      options,
      (file) => examineFromHere(file, options, progress),
      (stack) => examineThroughStack(stack, progress),
    );
    progress.clear();
    const { checkups, unchecked } = examination;
    // An empty fleet is nearly always a wrong account or region, so it is no pass.
    const passed =
      checkups.length > 0 &&
      unchecked.length === 0 &&
      checkups.every(({ failure, logOnly }) => !failure || logOnly);
    if (options.format === 'json') printJson({ schemaVersion: 1, passed, ...examination });
    else print(renderExamination(examination));
    process.exitCode = passed ? EXIT.clean : EXIT.findings;
  } finally {
    progress.clear();
  }
}
