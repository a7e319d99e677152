import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { codeOf } from '../errors.ts';
import type { Store } from './store.ts';

export function folderStore(folder: string): Store {
  const locate = (key: string): string => resolve(folder, key);
  return {
    locate,
    async get(key) {
      try {
        return await readFile(locate(key));
      } catch (error) {
        if (codeOf(error) === 'ENOENT') return undefined;
        throw error;
      }
    },
    async put(key, body) {
      // Written aside and renamed, so that a crash never leaves half a file.
      const aside = `${locate(key)}.${randomUUID()}.tmp`;
      await mkdir(dirname(aside), { recursive: true });
      await writeFile(aside, body);
      await rename(aside, locate(key));
    },
  };
}
