import { randomUUID } from 'node:crypto';
import { link, mkdir, readdir, readFile, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, resolve } from 'node:path';
import { lock } from 'proper-lockfile';
import { codeOf, InputError } from '../errors.ts';
import { sha256 } from '../sha256.ts';
import type { Store, Stored } from './store.ts';

export function folderStore(folder: string): Store {
  const locate = (key: string): string => {
    // Keys are also read from stored files, which someone may have edited.
    if (isAbsolute(key) || key.split(/[/\\]/).includes('..'))
      throw new InputError(`${folder}: the key ${key} leads outside the store`);
    return resolve(folder, key);
  };
  return {
    locate,
    get: (key) => readIfExists(locate(key)),
    async put(key, body, expectedVersion) {
      // Written aside and then moved, so that a crash never leaves half a file.
      const aside = `${locate(key)}.${randomUUID()}.tmp`;
      await mkdir(dirname(aside), { recursive: true });
      try {
        await writeFile(aside, body);
        const isWritten = await (expectedVersion === undefined
          ? create(aside, locate(key))
          : swap(aside, locate(key), expectedVersion));
        return isWritten ? sha256(body) : undefined;
      } finally {
        await rm(aside, { force: true });
      }
    },
    async list(prefix) {
      const entries = (await unless('ENOENT', readdir(locate(prefix), { withFileTypes: true }))) ?? [];
      return entries.map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name)).sort();
    },
    async remove(key) {
      await rm(locate(key), { force: true });
      // As in S3, a folder goes with its last file.
      await rmdir(dirname(locate(key))).catch(() => undefined);
    },
  };
}

async function readIfExists(file: string): Promise<Stored | undefined> {
  const body = await unless('ENOENT', readFile(file));
  return body && { body, version: sha256(body) };
}

/** Unlike a rename, a link fails if the name is taken. */
async function create(aside: string, file: string): Promise<boolean> {
  return (
    (await unless(
      'EEXIST',
      link(aside, file).then(() => true),
    )) ?? false
  );
}

async function swap(aside: string, file: string, expectedVersion: string): Promise<boolean> {
  const release = await lock(file, {
    realpath: false,
    retries: { retries: 12, minTimeout: 20, maxTimeout: 3_000 },
  });
  try {
    if ((await readIfExists(file))?.version !== expectedVersion) return false;
    await rename(aside, file);
    return true;
  } finally {
    await release();
  }
}

async function unless<Value>(code: string, work: Promise<Value>): Promise<Value | undefined> {
  try {
    return await work;
  } catch (error) {
    if (codeOf(error) === code) return undefined;
    throw error;
  }
}
