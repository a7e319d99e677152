import { CST, Lexer, Parser, type LineCounter } from 'yaml';
import { MIB } from './text-file.ts';

/** The deepest CRD schemas nest about 50 levels. */
export const MAX_DEPTH = 200;
export const TOO_DEEP = `nested more than ${MAX_DEPTH} levels deep`;
/** A syntax tree takes up to a hundred times the room of its text. The API server takes no object over 3 MiB. */
const MAX_TREE = { length: 8 * MIB, tokens: 1_500_000 };
const TOO_LARGE = `one document or List item is over ${MAX_TREE.length / MIB} MiB or ${MAX_TREE.tokens.toLocaleString('en')} tokens`;

/** What a detached item leaves in the tree: its indent, dash, space and stand-in. */
const STAND_IN_TOKENS = 4;

export type Refuse = (offset: number, why: string) => Error;

interface Hooks {
  lines: LineCounter;
  refuse: Refuse;
  /** Takes a finished item of a List. In the tree, a null at the same offset stands in for it. */
  detach: (item: CST.Token) => void;
}

/** Runs the library's parser a token at a time, so that it can be stopped at a limit and never holds a whole List. */
export function* boundedTokens(text: string, { lines, refuse, detach }: Hooks): Iterable<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  let tree = { length: 0, tokens: 0 };
  // An alias of the whole list must be measured with every item in place.
  let isListAnchored = false;
  let item = { count: 0, treeBefore: { ...tree }, standsAlone: true };

  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      if (token.type === 'error') throw refuse(token.offset, 'expected valid YAML (unexpected token)');
      tree = { length: 0, tokens: 0 };
      isListAnchored = false;
      yield token;
    }
    tree.length += lexeme.length;
    tree.tokens++;
    if (parser.stack.length > MAX_DEPTH) throw refuse(parser.offset, TOO_DEEP);
    if (tree.length > MAX_TREE.length || tree.tokens > MAX_TREE.tokens)
      throw refuse(parser.offset, TOO_LARGE);

    const items = openList(parser.stack)?.items ?? [];
    if (items.length !== item.count) {
      if (item.standsAlone && !isListAnchored && detachFrom(items.at(-2), detach))
        tree = { length: item.treeBefore.length, tokens: item.treeBefore.tokens + STAND_IN_TOKENS };
      item = { count: items.length, treeBefore: { ...tree }, standsAlone: true };
    }
    // An anchor, an alias or a tag has its meaning only in the whole document.
    if (/^[&*!]/.test(lexeme)) item.standsAlone = false;
    if (lexeme.startsWith('&') && items.length === 0) isListAnchored = true;
  }
  yield* parser.end();
}

/** The list being read, if it is the document itself or the document's `items`. */
function openList([, root, inner]: CST.Token[]): CST.BlockSequence | CST.FlowCollection | undefined {
  if (isList(root)) return root;
  const key = CST.isCollection(root) ? root.items.at(-1)?.key : undefined;
  return isList(inner) && CST.isScalar(key) && /^"?items"?$/.test(key.source) ? inner : undefined;
}

function isList(token: CST.Token | undefined): token is CST.BlockSequence | CST.FlowCollection {
  return token?.type === 'block-seq' || (token?.type === 'flow-collection' && token.start.source === '[');
}

function detachFrom(item: CST.CollectionItem | undefined, detach: Hooks['detach']): boolean {
  // Until its bracket closes, a flow list keeps each value as a key.
  const slot = item?.value ? 'value' : 'key';
  const token = item?.[slot];
  if (!item || !CST.isCollection(token)) return false;
  detach(token);
  item[slot] = { type: 'scalar', offset: token.offset, indent: token.indent, source: '~' };
  return true;
}
