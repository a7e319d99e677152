import { join } from 'node:path';
import { decodeText, readTextFile } from '../../../lambda/input/text-file.ts';
import { scratchFolder } from '../../cli/scratch-folder.ts';

const folder = scratchFolder();
const TEXT = 'name: café\n';

describe.each([
  ['with', '\ufeff'],
  ['without', ''],
])('%s a byte-order mark', (_, mark) => {
  test.each([
    ['UTF-8', Buffer.from(mark + TEXT)],
    ['UTF-16LE', Buffer.from(mark + TEXT, 'utf16le')],
    ['UTF-16BE', Buffer.from(mark + TEXT, 'utf16le').swap16()],
  ])('%s is decoded', (_, bytes) => {
    expect(decodeText(bytes)).toBe(TEXT);
  });
});

test.each([
  ['gone', 'no such file or folder'],
  ['.', 'it is a folder, not a file'],
])('reading "%s" says: %s', (name, problem) => {
  const file = join(folder.path, name);
  expect(() => readTextFile(file)).toThrow(`${file}: ${problem}`);
});
