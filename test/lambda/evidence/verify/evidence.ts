import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runIdAt, snapshotKey } from '../../../../lambda/evidence/layout.ts';
import { verifyStore, type Checks } from '../../../../lambda/evidence/verify/verify-store.ts';
import type { Job } from '../../../../lambda/job/job.ts';
import { runJob } from '../../../../lambda/job/run.ts';
import { folderStore } from '../../../../lambda/store/folder-store.ts';
import type { Store } from '../../../../lambda/store/store.ts';
import { buildSnapshot } from '../../evaluate/build-snapshot.ts';
import { clusterNamed, jobOver, localSigner } from './write-runs.ts';

export const KEY = localSigner();
export const STATE = 'state/state.json';
export const FLEET = [
  buildSnapshot({ snapshot: { cluster: clusterNamed('prod') }, service: null }),
  buildSnapshot({ snapshot: { cluster: clusterNamed('staging') } }),
];

const NOW = new Date();
export const daysAgo = (days: number) => new Date(NOW.getTime() - days * 86_400_000);

/** The keys of the run of this age, in days. */
export function runAged(days: number) {
  const id = runIdAt(daysAgo(days));
  const folder = `runs/${id}/`;
  return {
    id,
    folder,
    manifest: `${folder}manifest.json`,
    signature: `${folder}manifest.sig.json`,
    report: `${folder}report.json`,
    snapshot: snapshotKey(id, clusterNamed('prod')),
  };
}

/** A store whose writes to these keys fail. */
export const failingOn = (store: Store, pattern: RegExp): Store => ({
  ...store,
  put: (key, ...rest) => (pattern.test(key) ? Promise.reject(new Error('down')) : store.put(key, ...rest)),
});

/** A folder store with a signed run of each age, and the means to damage and verify it. */
export async function evidenceIn(parent: string, ages: number[], settings: object = {}) {
  const path = mkdtempSync(join(parent, 'store-'));
  const store = folderStore(path);
  const run = (age: number, job: Partial<Job> = {}, ownSettings = settings) =>
    runJob({ ...jobOver(store, FLEET, ownSettings), signer: KEY.signer, ...job }, daysAgo(age));
  const read = (key: string) => readFileSync(join(path, key), 'utf8');
  const write = (key: string, text: string) => writeFileSync(join(path, key), text);

  async function verify(checks: Partial<Checks> = {}) {
    const trustedKey = { source: 'the test key', key: KEY.publicKey };
    const result = await verifyStore({ store, stateStore: store }, { now: NOW, trustedKey, ...checks });
    return {
      ...result,
      found: result.problems.map(({ kind, key }) => [kind, key]),
      noted: result.notes.map(({ kind }) => kind),
    };
  }

  for (const age of ages) await run(age);
  return {
    path,
    store,
    run,
    read,
    write,
    verify,
    edit: (key: string, fields: object) =>
      write(key, JSON.stringify({ ...JSON.parse(read(key)), ...fields })),
    remove: (...keys: string[]) => keys.forEach((key) => rmSync(join(path, key), { recursive: true })),
  };
}
