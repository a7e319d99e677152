import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { codeOf, InputError, messageOf } from '../errors.ts';

const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: 'no such file or folder',
  EISDIR: 'it is a folder, not a file',
  ENOTDIR: 'part of the path is not a folder',
  EACCES: 'permission denied',
};

export function fileError(file: string, error: unknown): InputError {
  return new InputError(`${file}: ${FILE_PROBLEMS[codeOf(error) ?? ''] ?? messageOf(error)}`);
}

export function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

/** Takes gzip too, which is how the store keeps snapshots. */
export function readTextFile(file: string): string {
  try {
    const bytes = readFileSync(file);
    return decodeText(isGzip(bytes) ? gunzipSync(bytes) : bytes);
  } catch (error) {
    throw fileError(file, error);
  }
}

/** Drops a byte-order mark. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

/** PowerShell writes UTF-16, known by its byte-order mark or by the zero beside its first character. */
export function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || first === 0 ? 'utf-16be' : 'utf-8';
}
