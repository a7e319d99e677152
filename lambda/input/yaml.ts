import { LineCounter, parseDocument, visit } from 'yaml';
import { InputError, messageOf } from '../errors.ts';

/** Parses one YAML or JSON document. An error names the file and the line. */
export function parseYaml(text: string, file: string): unknown {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false });
  const [error] = document.errors;
  if (error) {
    const problem =
      error.code === 'MULTIPLE_DOCS' ? 'expected one YAML document, found several' : error.message;
    throw new InputError(`${file}:${lineCounter.linePos(error.pos[0]).line}: ${problem}`);
  }
  visit(document, {
    Scalar(_key, node) {
      // An account id typed without quotes would lose its leading zeros as a number.
      if (typeof node.value === 'number' && /^(0\d+|\d{9,})$/.test(node.source ?? ''))
        node.value = node.source;
    },
  });
  try {
    return document.toJS();
  } catch (cause) {
    throw new InputError(`${file}: ${messageOf(cause)}`);
  }
}
