import { gunzipSync } from 'node:zlib';
import type * as z from 'zod';
import { InputError, messageOf } from '../errors.ts';
import { isGzip } from '../input/text-file.ts';
import { validate } from '../input/validate.ts';

export interface Stored {
  body: Buffer;
  /** Names this content, for a later conditional write. */
  version: string;
}

/** An S3 bucket or a folder. Keys are relative and use `/`. */
export interface Store {
  /** Where a person finds the key: an s3:// address or a path. */
  locate: (key: string) => string;
  /** Where a person who is signed in opens it in a browser. A folder has no such address. */
  link?: (key: string) => string;
  get: (key: string) => Promise<Stored | undefined>;
  /**
   * Writes only if the key still has `expectedVersion` or, with none given, is absent. Returns the
   * new version, or undefined if another writer came first. Nothing is ever overwritten blindly.
   */
  put: (key: string, body: Buffer | string, expectedVersion?: string) => Promise<string | undefined>;
  /** The names directly under a folder, sorted. The name of a subfolder ends in `/`. */
  list: (folder: string) => Promise<string[]>;
  remove: (key: string) => Promise<void>;
}

/** Writes unless the key exists, and returns what it then holds: the first writer wins. */
export async function putOnce(store: Store, key: string, body: Buffer): Promise<Buffer> {
  if ((await store.put(key, body)) !== undefined) return body;
  const existing = await store.get(key);
  if (!existing) throw new Error(`${store.locate(key)} is being written by another run`);
  return existing.body;
}

export async function getJson<Value>(
  store: Store,
  key: string,
  schema: z.ZodType<Value>,
): Promise<Value | undefined> {
  const stored = await store.get(key);
  return stored && parseStored(stored.body, schema, store.locate(key));
}

export async function requireJson<Value>(
  store: Store,
  key: string,
  schema: z.ZodType<Value>,
): Promise<Value> {
  const value = await getJson(store, key, schema);
  if (value === undefined) throw new Error(`${store.locate(key)} is missing`);
  return value;
}

/** Every stored format carries a `schemaVersion`. This is the newest that this release reads. */
const NEWEST_FORMAT = 1;

export class NewerFormat extends InputError {}

/** Takes JSON, gzipped or not. */
export function parseStored<Value>(body: Buffer, schema: z.ZodType<Value>, location: string): Value {
  let data: unknown;
  try {
    data = JSON.parse((isGzip(body) ? gunzipSync(body) : body).toString());
  } catch (error) {
    throw new InputError(`${location}: expected JSON: ${messageOf(error)}`);
  }
  const format =
    typeof data === 'object' && data !== null && 'schemaVersion' in data ? data.schemaVersion : undefined;
  if (typeof format === 'number' && format > NEWEST_FORMAT) {
    throw new NewerFormat(
      `${location}: format ${format} is newer than this release reads; upgrade the auditor`,
    );
  }
  return validate(schema, data, location);
}

export interface Stores {
  /** The evidence. */
  store: Store;
  /** The state and the stages' working files, which neither retention nor Object Lock may touch. */
  stateStore: Store;
}
