import * as z from 'zod';
import { messageOf } from '../../errors.ts';
import { read, type Source } from '../../model/snapshot/source.ts';
import { oneLine } from '../../text.ts';
import { isStatus } from './api-error.ts';
import type { ApiRequest, Client } from './client.ts';
import { BadAnswer, textOf } from './transport.ts';

const PAGE_SIZE = 500;
const MAX_LIST_RESTARTS = 2;
const LEADING_TOKEN = /^[^[]*?"continue":"([\w=-]+)"/;
const LEADING_BYTES = 2_048;

export const METADATA_ONLY = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1';
export const METADATA_ONLY_LIST = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';

export async function get<Value>(
  client: Client,
  request: ApiRequest,
  schema: z.ZodType<Value>,
): Promise<Value> {
  return client(request, async (chunks) => checked(schema, parseJson(await textOf(chunks)), request));
}

function checked<Value>(schema: z.ZodType<Value>, data: unknown, { path }: ApiRequest): Value {
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  throw new BadAnswer(
    `the answer to ${path} has an unexpected shape: ${oneLine(z.prettifyError(parsed.error))}`,
  );
}

export async function getIfExists<Value>(
  client: Client,
  path: string,
  schema: z.ZodType<Value>,
): Promise<Value | null> {
  try {
    return await get(client, { path }, schema);
  } catch (error) {
    if (isStatus(error, 404)) return null;
    throw error;
  }
}

export interface Page<Item> {
  items: Item[];
  next: string | undefined;
}

// `items` must be there, even as null: any other JSON object would pass for an empty list.
const pageSchema = z.object({
  metadata: z.object({ continue: z.string().optional() }),
  items: z.array(z.unknown()).nullable(),
});

export async function getPage<Item>(
  client: Client,
  request: ApiRequest,
  item: z.ZodType<Item>,
): Promise<Page<Item>> {
  return pageOf(await client(request, textOf), request, item);
}

function pageOf<Item>(text: string, request: ApiRequest, item: z.ZodType<Item>): Page<Item> {
  const { metadata, items } = checked(pageSchema, parseJson(text), request);
  return {
    items: (items ?? []).map((raw) => checked(item, raw, request)),
    next: metadata.continue === '' ? undefined : metadata.continue,
  };
}

/** Reads a whole list. Each page is trimmed as it arrives, so memory follows the page size. */
export async function list<Item>(
  client: Client,
  request: ApiRequest,
  item: z.ZodType<Item>,
): Promise<Item[]> {
  for (let restarts = 0; ; restarts++) {
    try {
      // A quiet resource's watch cache can be older than etcd's last compaction, and would give the same 410 again.
      return await listOnce(client, restarts === 0 ? request : atNoVersion(request), item);
    } catch (error) {
      // The token that comes with a 410 would give an inconsistent list, so start again.
      if (!isStatus(error, 410) || restarts === MAX_LIST_RESTARTS) throw error;
    }
  }
}

function atNoVersion(request: ApiRequest): ApiRequest {
  const { resourceVersion, resourceVersionMatch, ...query } = request.query ?? {};
  return { ...request, query };
}

async function listOnce<Item>(client: Client, request: ApiRequest, item: z.ZodType<Item>): Promise<Item[]> {
  // A continue token stands for the version that the first page was read at.
  const filters = atNoVersion(request).query;
  const fetchPage = (token?: string): ComingPage =>
    startPage(client, {
      ...request,
      query: { limit: PAGE_SIZE, ...(token === undefined ? request.query : filters), continue: token },
    });

  const items: Item[] = [];
  let coming = fetchPage();
  for (;;) {
    // The token comes before the items, so the server can prepare the next page while this one arrives.
    const announced = await coming.announced;
    const early = announced === undefined ? undefined : fetchPage(announced);
    const page = pageOf(await coming.text, request, item);
    items.push(...page.items);
    if (page.next === undefined) return items;
    coming = early && announced === page.next ? early : fetchPage(page.next);
  }
}

interface ComingPage {
  text: Promise<string>;
  /** The continue token, as soon as the first bytes show one. It never rejects. */
  announced: Promise<string | undefined>;
}

function startPage(client: Client, request: ApiRequest): ComingPage {
  let announce: (token: string | undefined) => void = () => undefined;
  const announced = new Promise<string | undefined>((resolve) => (announce = resolve));
  async function* peeked(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    for await (const chunk of chunks) {
      announce(LEADING_TOKEN.exec(chunk.toString('latin1', 0, LEADING_BYTES))?.[1]);
      yield chunk;
    }
  }
  const text = client(request, (chunks) => textOf(peeked(chunks)));
  const settle = (): void => {
    announce(undefined);
  };
  text.then(settle, settle);
  return { text, announced };
}

/** Records whether a read worked, so that one source cannot fail the others. */
export async function attempt<Value>(request: string, reading: Promise<Value>): Promise<Source<Value>> {
  try {
    return read(await reading);
  } catch (error) {
    return { status: isStatus(error, 403) ? 'forbidden' : 'failed', request, error: messageOf(error) };
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // A cut-off object is not quoted: it could hold fields that the allow-list would have dropped.
    throw new BadAnswer(
      text.trimStart().startsWith('<')
        ? 'the answer is an HTML page, not JSON'
        : 'the answer is not valid JSON',
    );
  }
}
