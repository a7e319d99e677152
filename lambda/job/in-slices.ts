import { setImmediate as letOthersRun } from 'node:timers/promises';

const SLICE_MS = 10;

/** Clusters share a process, so a long computation for one must not let the requests of another time out. */
export async function inSlices<Result>(steps: Iterator<void, Result>): Promise<Result> {
  let sliceEnd = performance.now() + SLICE_MS;
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    if (performance.now() < sliceEnd) continue;
    await letOthersRun();
    sliceEnd = performance.now() + SLICE_MS;
  }
}
