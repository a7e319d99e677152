import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** A folder that goes when the suite ends. Its files are executable, so that one can be a plugin. */
export function scratchFolder() {
  const path = mkdtempSync(join(tmpdir(), 'auditor-test-'));
  afterAll(() => rmSync(path, { recursive: true, force: true }));
  function write(name: string, content: string | Uint8Array) {
    const file = join(path, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { mode: 0o700 });
    return file;
  }
  return { path, write };
}
