import { createHash } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../lambda/errors.ts';
import { fileError, readTextFile } from '../../lambda/input/text-file.ts';
import { TOOL_NAME } from '../../lambda/version.ts';

/** Contents by file name. */
export type Files = Map<string, Buffer>;

/** What was written last time, so that an upgrade can tell its own files from the user's. */
const CHECKSUMS = `${TOOL_NAME}.sum`;

/** Writes or upgrades a folder. If that would lose anything of the user's, it writes nothing. */
export function writeGeneratedFolder(folder: string, files: Files): void {
  try {
    if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
    const present = readdirSync(folder);
    const written = present.includes(CHECKSUMS) ? readChecksums(join(folder, CHECKSUMS)) : undefined;
    const isOwn = (name: string): boolean => {
      if (!lstatSync(join(folder, name)).isFile()) return false;
      const found = checksum(readFileSync(join(folder, name)));
      const next = files.get(name);
      return found === written?.get(name) || (next !== undefined && found === checksum(next));
    };

    const obsolete = present.filter((name) => written?.has(name) && !files.has(name));
    // Terraform reads a folder as one module, so on the first run any other .tf file is in the way too.
    const needed = present.filter((name) => files.has(name) || (!written && name.endsWith('.tf')));
    const inTheWay = [...needed, ...obsolete].filter((name) => !isOwn(name));
    if (inTheWay.length > 0) throw notOwn(folder, inTheWay);

    for (const name of obsolete) rmSync(join(folder, name));
    for (const [name, contents] of files) writeFileSync(join(folder, name), contents);
    const lines = [...files].map(([name, contents]) => `${checksum(contents)}  ${name}\n`);
    writeFileSync(join(folder, CHECKSUMS), lines.join(''));
  } catch (error) {
    throw error instanceof InputError ? error : fileError(folder, error);
  }
}

function readChecksums(file: string): Map<string, string> {
  const lines = readTextFile(file).trim().split(/\r?\n/);
  if (!lstatSync(file).isFile() || !lines.every((line) => /^[0-9a-f]{64} {2}\S+$/.test(line)))
    throw new InputError(`${file} is not as ${TOOL_NAME} wrote it. Restore it, or give an empty folder.`);
  return new Map(lines.map((line) => [line.slice(66), line.slice(0, 64)]));
}

/** Git may check a file out with CRLF, which is no edit. */
function checksum(contents: Buffer): string {
  const withLf = contents.toString('latin1').replaceAll('\r\n', '\n');
  return createHash('sha256').update(withLf, 'latin1').digest('hex');
}

function notOwn(folder: string, names: string[]): InputError {
  return new InputError(
    `${folder} holds files that ${TOOL_NAME} did not write, or that were edited since: ${names.join(', ')}. ` +
      'Nothing was written. Move them, or give the module a folder of its own.',
  );
}
