import type { ClientConfig } from '../../lab/index.ts';
import { writeFails, writeFailsOpen, writeIsReviewed } from './admission-proofs.ts';
import { readFails, readWorks } from './crd-proofs.ts';
import type { Proof, Scenario } from './scenario.ts';
import type { Scene } from './scene.ts';

interface Target {
  name: string;
  /** Stages a backend, and returns how it is called. */
  target: (scene: Scene) => Promise<ClientConfig>;
}

interface BrokenTarget extends Target {
  /** What the API server says when it calls it. */
  error: string | RegExp;
  /** Without its `webhook-` or `conversion-` prefix. */
  rule: string;
  cause: string | RegExp;
  afterFix?: Proof[];
  leftAfterFix?: Scenario['findings'];
}

export const everyCallWorks = [writeIsReviewed('closed'), writeIsReviewed('open'), readWorks()];

const stageCallers = (target: Target['target']) => async (scene: Scene) => {
  const clientConfig = await target(scene);
  await scene.webhook(clientConfig, { key: 'closed', type: 'validating' });
  await scene.webhook(clientConfig, { key: 'open', type: 'mutating', failurePolicy: 'Ignore' });
  await scene.crd({ conversion: clientConfig });
};

/** One backend called by a fail-closed webhook, a fail-open webhook and a CRD's conversion. */
export function brokenTarget({ name, target, error, rule, cause, ...fixed }: BrokenTarget): Scenario {
  return {
    name,
    stage: stageCallers(target),
    proof: [writeFails(error, 'closed'), writeFailsOpen(error, 'open'), readFails(error)],
    findings: {
      closed: { rule: `webhook-${rule}`, severity: 'critical', cause },
      open: { rule: `webhook-${rule}`, severity: 'high', cause },
      crd: { rule: `conversion-${rule}`, severity: 'critical', cause, evidence: error },
    },
    ...fixed,
  };
}

export function workingTarget({ name, target }: Target): Scenario {
  return { name, stage: stageCallers(target), proof: everyCallWorks };
}
