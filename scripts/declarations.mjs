import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import ts from 'typescript';

/** The package's types: those of infra/index.ts and of each file that it exports from. */
export function declarations() {
  const exported = [...readFileSync('infra/index.ts', 'utf8').matchAll(/from '\.\/(.+)\.ts'/g)].map(
    ([, name]) => name,
  );
  return ['index', ...exported].map((name) => {
    // File by file, which takes a moment where checking the CDK's types takes many seconds.
    const { outputText, diagnostics } = ts.transpileDeclaration(readFileSync(`infra/${name}.ts`, 'utf8'), {
      fileName: `${name}.ts`,
    });
    if (diagnostics.length > 0)
      throw new Error(
        `infra/${name}.ts: ${ts.flattenDiagnosticMessageText(diagnostics[0].messageText, '\n')}`,
      );
    return { path: resolve(`dist/infra/${name}.d.ts`), contents: outputText.replaceAll(".ts';", ".js';") };
  });
}
