import type * as z from 'zod';
import { validate } from '../input/validate.ts';

/** Where runs are kept: an S3 bucket or a folder. Keys are relative and use `/`. */
export interface Store {
  /** Where a person finds the key: an s3:// address or a path. */
  locate: (key: string) => string;
  get: (key: string) => Promise<Buffer | undefined>;
  put: (key: string, body: Buffer | string) => Promise<void>;
}

export async function openStore(location: string, region?: string): Promise<Store> {
  return location.startsWith('s3://')
    ? (await import('./s3-store.ts')).s3Store(location, region)
    : (await import('./folder-store.ts')).folderStore(location);
}

export async function getJson<Value>(
  store: Store,
  key: string,
  schema: z.ZodType<Value>,
): Promise<Value | undefined> {
  const body = await store.get(key);
  return body && validate(schema, JSON.parse(body.toString()), store.locate(key));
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
