import {
  Composer,
  isAlias,
  isCollection,
  isNode,
  isPair,
  isScalar,
  Lexer,
  LineCounter,
  Parser,
  type CST,
} from 'yaml';
import { InputError } from '../../lambda/errors.ts';
import { stripColour } from '../strip-colour.ts';
import type { ManifestFile } from './sources.ts';

/** The deepest CRD schemas nest about 50 levels. */
const MAX_DEPTH = 200;
/** For each file. Rendered manifests use a handful of aliases, for a few labels. */
const MAX_ALIASES = 10_000;
const MAX_ALIASED_BYTES = 16 * 1024 * 1024;
/** What a value costs beside its text, so that a bomb of empty ones counts too. */
const NODE_BYTES = 16;
const TOO_DEEP = `nested more than ${MAX_DEPTH} levels deep`;

/** Helm prints these when it fetches a chart, and joined files keep their byte-order marks. Line numbers hold. */
const NOT_YAML = /^\uFEFF?(?:Pulled|Digest): .*|^\uFEFF/gm;

export interface Located {
  /** As in "chart.yaml:12". */
  where: string;
  data: unknown;
}

/** One at a time, so that only one syntax tree is held. No error quotes the text, which can hold Secrets. */
export function* documentsOf({ name, text }: ManifestFile): Iterable<Located> {
  const clean = stripColour(text)
    .replace(/\r+\n?/g, '\n')
    .replace(NOT_YAML, '');
  // `jq` prints objects in a row, which is not YAML.
  let offset = 0;
  let line = 1;
  const advance = (to: number): void => {
    for (; offset < to; offset++) if (clean[offset] === '\n') line++;
  };
  for (let json = jsonAt(clean, 0); json; json = jsonAt(clean, offset)) {
    advance(json.start);
    yield { where: `${name}:${line}`, data: json.data };
    advance(json.end);
  }
  yield* yamlDocuments(clean.slice(offset), name, line);
}

/** Undefined for anything but a whole JSON object or list. The YAML parser then says what is wrong. */
function jsonAt(text: string, from: number): { start: number; end: number; data: unknown } | undefined {
  const start = from + text.slice(from).search(/\S/);
  if (start < from || (text[start] !== '{' && text[start] !== '[')) return undefined;
  let depth = 0;
  let isInString = false;
  for (let index = start; index < text.length && depth <= MAX_DEPTH; index++) {
    const character = text[index];
    if (character === '\\') index++;
    else if (character === '"') isInString = !isInString;
    else if (isInString) continue;
    else if (character === '{' || character === '[') depth++;
    else if ((character === '}' || character === ']') && --depth === 0) {
      try {
        return { start, end: index + 1, data: JSON.parse(text.slice(start, index + 1)) };
      } catch {
        return undefined;
      }
    }
  }
  return undefined;
}

function* yamlDocuments(text: string, name: string, firstLine: number): Iterable<Located> {
  const lines = new LineCounter();
  lines.addNewLine(0);
  const at = (offset: number): string => `${name}:${lines.linePos(offset).line + firstLine - 1}`;

  function* tokens(): Iterable<CST.Token> {
    const parser = new Parser(lines.addNewLine);
    for (const lexeme of new Lexer().lex(text)) {
      yield* parser.next(lexeme);
      if (parser.stack.length > MAX_DEPTH) throw new InputError(`${at(parser.offset)}: ${TOO_DEEP}`);
    }
    yield* parser.end();
  }

  const checkAliases = aliasChecker(at);
  // Charts repeat keys, and Kubernetes takes the last. The library's warnings would quote values.
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: 'error' });
  for (const document of composer.compose(tokens(), true, text.length)) {
    const [error] = document.errors;
    if (error) {
      throw new InputError(
        `${at(error.pos[0])}: expected valid YAML (${error.code.toLowerCase().replaceAll('_', ' ')})`,
      );
    }
    checkAliases(document.contents);
    const where = at(document.contents?.range[0] ?? 0);
    let data: unknown;
    try {
      data = document.toJS({ maxAliasCount: -1 });
    } catch {
      throw new InputError(`${where}: expected valid YAML (bad merge key)`);
    }
    if (data !== null) yield { where, data };
  }
}

interface Extent {
  bytes: number;
  depth: number;
}

/** Measures what aliases would expand to, without expanding them. The library's own limit ignores size and cycles. */
function aliasChecker(at: (offset: number) => string): (contents: unknown) => void {
  const anchors = new Map<string, Extent>();
  let aliases = 0;
  let aliasedBytes = 0;

  function measure(node: unknown, level: number): Extent {
    if (isAlias(node)) {
      const refuse = (why: string): InputError => new InputError(`${at(node.range?.[0] ?? 0)}: ${why}`);
      const target = anchors.get(node.source);
      if (!target) throw refuse('expected valid YAML (an alias with no finished anchor before it)');
      if (level + target.depth > MAX_DEPTH) throw refuse(TOO_DEEP);
      if (++aliases > MAX_ALIASES) throw refuse(`more than ${MAX_ALIASES} aliases`);
      aliasedBytes += target.bytes;
      if (aliasedBytes > MAX_ALIASED_BYTES)
        throw refuse(`aliases expand to over ${MAX_ALIASED_BYTES / 2 ** 20} MiB`);
      return target;
    }
    const anchor = isNode(node) ? node.anchor : undefined;
    if (anchor !== undefined) anchors.delete(anchor);
    const extent = { bytes: NODE_BYTES + (isScalar(node) ? (node.source?.length ?? 0) : 0), depth: 0 };
    for (const item of isCollection(node) ? node.items : []) {
      for (const child of isPair(item) ? [item.key, item.value] : [item]) {
        const { bytes, depth } = measure(child, level + 1);
        extent.bytes += bytes;
        extent.depth = Math.max(extent.depth, depth + 1);
      }
    }
    if (anchor !== undefined) anchors.set(anchor, extent);
    return extent;
  }

  return (contents) => {
    anchors.clear();
    measure(contents, 0);
  };
}
