import { closeSync, openSync, readSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { codeOf, InputError, messageOf } from '../errors.ts';

export const MIB = 1024 * 1024;
const MAX_FILE_BYTES = 256 * MIB;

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
export function readTextFile(file: string, maxBytes = MAX_FILE_BYTES): string {
  try {
    const bytes = unpack(readStart(file, maxBytes + 1), maxBytes);
    if (!bytes) throw new Error(`the file is over ${maxBytes / MIB} MiB`);
    return decodeText(bytes);
  } catch (error) {
    throw fileError(file, error);
  }
}

/** UTF-8, unless a byte-order mark says UTF-16, as PowerShell's does. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** Undoes gzip, if it was used. Undefined when there are too many bytes, before or after. */
export function unpack(bytes: Buffer, maxBytes: number): Buffer | undefined {
  if (bytes.length > maxBytes) return undefined;
  try {
    return isGzip(bytes) ? gunzipSync(bytes, { maxOutputLength: maxBytes }) : bytes;
  } catch (error) {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') return undefined;
    throw error;
  }
}

/** A pipe has no size to ask for, and may never end. */
function readStart(file: string, maxBytes: number): Buffer {
  const descriptor = openSync(file, 'r');
  try {
    const chunks: Buffer[] = [];
    const buffer = Buffer.alloc(64 * 1024);
    for (let total = 0; total < maxBytes;) {
      const length = readSync(descriptor, buffer);
      if (length === 0) break;
      chunks.push(Buffer.from(buffer.subarray(0, length)));
      total += length;
    }
    return Buffer.concat(chunks);
  } finally {
    closeSync(descriptor);
  }
}
