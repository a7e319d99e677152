import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { STAGE_LIMITS } from '../../infra/stage-limits.ts';
import { findingId } from '../../lambda/evaluate/analysis/build-finding.ts';
import { runIdAt } from '../../lambda/evidence/layout.ts';
import { workKeys } from '../../lambda/job/records.ts';
import { chunk } from '../../lambda/lists.ts';
import { folderStore } from '../../lambda/store/folder-store.ts';
import { programPath } from '../lab/host/programs.ts';
import { startAws } from '../lab/index.ts';
import { buildSnapshot } from '../lambda/evaluate/build-snapshot.ts';
import { evaluate } from '../lambda/evaluate/with-shipped.ts';
import { cost, dist, show, timedNode } from './measure.ts';

const CLUSTERS = 5_000;
const FINDINGS_EACH = 20;

/** The report function's own bundle, on Node 24, with a folder as its store. */
export async function reportStep() {
  const aws = await startAws();
  try {
    const folder = mkdtempSync(join(process.env.LAB_SCRATCH!, 'report-'));
    const env = {
      ...aws.env,
      AUDITOR_CONFIG: JSON.stringify({ store: folder, topicArn: (await aws.createTopic('alerts')).arn }),
    };
    const { memorySize, timeoutMinutes } = STAGE_LIMITS.report;
    for (const [index, what] of ['all new', 'all unchanged'].entries()) {
      const runId = await writeBatchResults(folder, new Date(Date.now() + index * 60_000));
      const invoke = `await (await import(${JSON.stringify(dist('lambda/report/index.mjs'))})).handler({ runId: '${runId}' })`;
      const heap = `--max-old-space-size=${Math.floor(memorySize * 0.85)}`;
      const measured = await timedNode(
        [heap, '--input-type=module', '--eval', invoke],
        { env },
        programPath('node'),
      );
      show(`report step: 100,000 findings, ${what}`, cost(measured), {
        text: `${timeoutMinutes * 20} s and ${memorySize} MB`,
        isMet: measured.seconds <= timeoutMinutes * 20 && measured.megabytes <= memorySize,
      });
    }
  } finally {
    await aws.stop();
  }
}

async function writeBatchResults(folder: string, startedAt: Date) {
  const store = folderStore(folder);
  const runId = runIdAt(startedAt);
  const template = evaluate(buildSnapshot({ slices: [], pods: [] }));
  const auditOf = (index: number) => {
    const cluster = { name: `cluster-${index}`, account: String(1e11 + (index % 500)), region: 'us-east-1' };
    const id = `arn:aws:eks:us-east-1:${cluster.account}:cluster/${cluster.name}`;
    const findings = Array.from({ length: FINDINGS_EACH }, (_, each) => {
      const [finding] = template.findings;
      const resource = { ...finding.resource, name: `configuration-${each}` };
      return {
        ...finding,
        resource,
        id: findingId(id, finding.rule, resource),
        cause: `${finding.cause} (${each})`,
      };
    });
    return {
      result: { ...template, ...cluster, id, findings },
      lastRead: {},
      configurationChanges: [],
      weakened: [],
    };
  };

  const batchKeys = [];
  for (const batch of chunk([...Array(CLUSTERS).keys()], 20)) {
    batchKeys.push(workKeys.batch(runId, 'bench', batchKeys.length));
    await store.put(
      workKeys.batchResult(batchKeys.at(-1)),
      JSON.stringify({ schemaVersion: 1, audits: batch.map(auditOf) }),
    );
  }
  const scope = { listed: [], failures: [], excluded: [] };
  await store.put(
    workKeys.plan(runId),
    JSON.stringify({ schemaVersion: 1, runId, startedAt, scope, batchKeys }),
  );
  return runId;
}
