import type { Link, Manifest } from '../../model/manifest.ts';
import { isRunId, runFolder } from '../layout.ts';

const NAMES = {
  manifest: /^manifest(\.\d+)?\.json$/,
  signature: /^manifest(\.\d+)?\.sig\.json$/,
  report: /^report(\.\d+)?\.json$/,
  page: /^report(\.\d+)?\.html$/,
  snapshot: /^snapshots\/[\w-]+\.json\.gz$/,
  /** What a crash leaves in a folder store. */
  partial: /^(snapshots\/)?[\w.-]+\.[\da-f-]{36}\.tmp$/,
};

/** Whether the job could have written this key in this run, as one of these kinds of file. */
export function isKeyOf(runId: string, key: string, ...kinds: (keyof typeof NAMES)[]): boolean {
  const folder = runFolder(runId);
  return key.startsWith(folder) && kinds.some((kind) => NAMES[kind].test(key.slice(folder.length)));
}

export function isSoundLink({ runId, key }: Link): boolean {
  return isRunId(runId) && isKeyOf(runId, key, 'manifest');
}

/** Why a manifest cannot be this run's. Its keys are followed, so none may lead elsewhere. */
export function flawOf(manifest: Manifest, runId: string): string | undefined {
  const { previous, report, page, snapshots } = manifest;
  if (manifest.runId !== runId) return `it is the manifest of run ${manifest.runId}`;
  if (previous && !(isSoundLink(previous) && previous.runId < runId))
    return `it links to ${previous.key}, which is not the manifest of an earlier run`;
  if (page && !isKeyOf(runId, page.key, 'page'))
    return `it lists ${page.key}, which is not a file of this run`;
  const stray = isKeyOf(runId, report.key, 'report')
    ? snapshots.find(({ key }) => !isKeyOf(runId, key, 'snapshot'))
    : report;
  return stray && `it lists ${stray.key}, which is not a file of this run`;
}
