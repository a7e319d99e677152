import * as z from 'zod';
import { InputError } from '../../errors.ts';
import { linkSchema, type FileEntry } from '../../model/manifest.ts';
import { isSoundLink } from '../verify/keys.ts';

export const BUNDLE_KEY = 'bundle.json';
/** Lists what no manifest does, as `sha256sum` would. Its own hash is the bundle's digest. */
export const SUMS_KEY = 'SHA256SUMS';

export const bundleSchema = z.object({
  schemaVersion: z.literal(1),
  createdAt: z.iso.datetime(),
  period: z.object({ from: z.iso.datetime(), to: z.iso.datetime() }),
  /** The first run after the period, whose link shows that none was left out. Failing that, the latest run. */
  head: linkSchema.refine(isSoundLink, 'expected the manifest of a run'),
  /** What retention had already removed. Nothing else may be missing, however old the bundle is. */
  expired: z.array(z.string()),
});

export type Bundle = z.infer<typeof bundleSchema>;

export function formatSums(files: FileEntry[]): string {
  return files.map(({ key, sha256 }) => `${sha256}  ${key}\n`).join('');
}

export function parseSums(body: Buffer): FileEntry[] {
  const lines = body.toString().trimEnd().split('\n');
  const files = lines.flatMap((line) => {
    const [, sha256, key] = /^([\da-f]{64}) {2}(.+)$/.exec(line) ?? [];
    return sha256 && key ? { key, sha256 } : [];
  });
  if (formatSums(files) !== body.toString()) throw new InputError('expected a hash and a name on each line');
  return files;
}
