import { writeFileSync } from 'node:fs';
import * as z from 'zod';
import { InputError } from '../../lambda/errors.ts';
import { fileError, readTextFile } from '../../lambda/input/text-file.ts';
import { validate } from '../../lambda/input/validate.ts';
import { SNAPSHOT_VERSION, snapshotSchema, type Snapshot } from '../../lambda/model/snapshot/snapshot.ts';

export function readSnapshot(file: string): Snapshot {
  const text = readTextFile(file);
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch {
    throw new InputError(`${file}: expected the JSON that --save-snapshot writes`);
  }
  const { schemaVersion } = validate(z.object({ schemaVersion: z.number() }), data, file);
  if (schemaVersion > SNAPSHOT_VERSION) {
    throw new InputError(
      `${file}: snapshot format ${schemaVersion} is newer than this release reads; upgrade the auditor`,
    );
  }
  return validate(snapshotSchema, data, file);
}

export function writeSnapshot(file: string, snapshot: Snapshot): void {
  try {
    writeFileSync(file, `${JSON.stringify(snapshot, null, 1)}\n`);
  } catch (error) {
    throw fileError(file, error);
  }
}
