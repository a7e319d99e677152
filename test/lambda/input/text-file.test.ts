import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { decodeText, MIB, readTextFile } from '../../../lambda/input/text-file.ts';
import { scratchFolder } from '../../cli/scratch-folder.ts';

const folder = scratchFolder();
const TEXT = 'name: café\n';

test.each([
  ['UTF-8', Buffer.from(TEXT)],
  ['UTF-8 with a mark', Buffer.from(`\ufeff${TEXT}`)],
  ['UTF-16LE', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\ufeff${TEXT}`, 'utf16le').swap16()],
])('%s is decoded', (_, bytes) => {
  expect(decodeText(bytes)).toBe(TEXT);
});

test.each([
  ['plain', (text: string) => text],
  ['gzipped', gzipSync],
])('a %s file is read up to the limit, and no further', (_, pack) => {
  const read = (length: number) => readTextFile(folder.write('large', pack('x'.repeat(length))), MIB);
  expect(read(MIB)).toHaveLength(MIB);
  expect(() => read(MIB + 1)).toThrow('the file is over 1 MiB');
});

test.each([
  ['gone', 'no such file or folder'],
  ['.', 'it is a folder, not a file'],
])('reading "%s" says: %s', (name, problem) => {
  const file = join(folder.path, name);
  expect(() => readTextFile(file)).toThrow(`${file}: ${problem}`);
});
