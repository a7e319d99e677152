import { isScalar, LineCounter, parseAllDocuments, visit, type Document, type YAMLError } from 'yaml';
import { InputError, messageOf } from '../errors.ts';

/**
 * Parses one YAML or JSON document. An error names the file and the line.
 * `showValues` is off for files that hold credentials, since the parser's messages can quote the text.
 */
export function parseYaml(text: string, file: string, { showValues = true } = {}): unknown {
  const lineCounter = new LineCounter();
  const at = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;
  const [document, second] = parseAllDocuments(text, {
    lineCounter,
    merge: true,
    prettyErrors: false,
  }).filter(hasContent);
  if (!document) return null;
  const [error] = document.errors;
  if (error)
    throw new InputError(`${at(error.pos[0])}: ${showValues ? error.message : withoutValues(error)}`);
  if (second) throw new InputError(`${at(second.range[0])}: expected one YAML document, found several`);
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
    throw new InputError(`${file}: ${showValues ? messageOf(cause) : 'expected valid YAML (bad alias)'}`);
  }
}

/** A closing `---` starts a document with nothing in it. */
function hasContent({ contents, errors }: Document): boolean {
  return errors.length > 0 || !(isScalar(contents) && contents.value === null);
}

function withoutValues({ code }: YAMLError): string {
  return `expected valid YAML (${code.toLowerCase().replaceAll('_', ' ')})`;
}
