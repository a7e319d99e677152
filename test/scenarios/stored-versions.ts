import {
  applyGives,
  dropIsAllowed,
  dropIsRefused,
  readWorks,
  storedAs,
  versionIsDropped,
} from './harness/crd-proofs.ts';
import type { Scenario } from './harness/scenario.ts';
import type { Scene, StagedCrdOptions } from './harness/scene.ts';

/** Writes the objects as v1, then makes v2 the storage version. */
export async function moveStorage(scene: Scene, options: StagedCrdOptions, { stillServed = true } = {}) {
  const definition = await scene.crd(options);
  const [v1, v2] = definition.spec.versions;
  const versions = [
    { ...v1, storage: false, served: stillServed },
    { ...v2, storage: true },
  ];
  await scene.cluster.patch(definition, { spec: { versions } });
}

const stale = (name: string, stage: Scenario['stage']): Scenario => ({
  name,
  stage,
  proof: [readWorks(), storedAs('v1'), dropIsRefused('v1')],
  findings: { crd: { rule: 'stored-version-stale', severity: 'low', evidence: 'storedVersions: v1, v2' } },
  afterFix: [storedAs('v2'), versionIsDropped('v1'), readWorks(), applyGives('applied')],
});

export const storedVersions: Scenario[] = [
  stale('an old version is listed, with no objects', (scene) => moveStorage(scene, { objects: [] })),
  stale('an old version is listed, with no namespaced objects', (scene) =>
    moveStorage(scene, { scope: 'Namespaced', objects: [] }),
  ),
  stale('an old version is listed, with cluster-scoped objects', (scene) =>
    moveStorage(scene, { objects: ['a', 'b', 'c'] }),
  ),
  stale('an old version is listed, with objects in several namespaces', (scene) =>
    moveStorage(scene, { scope: 'Namespaced', objects: ['default/a', `${scene.id}/a`, `${scene.id}/b`] }),
  ),
  stale('an old version is listed, and a webhook converts', async (scene) =>
    moveStorage(scene, { conversion: (await scene.operator()).clientConfig(), objects: ['a', 'b'] }),
  ),
  {
    name: 'an old version is listed but no longer served',
    stage: (scene) => moveStorage(scene, { objects: ['a', 'b'] }, { stillServed: false }),
    proof: [readWorks(), storedAs('v1'), dropIsRefused('v1')],
    findings: { crd: { rule: 'stored-version-unserved', severity: 'medium', cause: 'retired v1' } },
    afterFix: [storedAs('v2'), versionIsDropped('v1'), readWorks(), applyGives('applied')],
  },
  {
    name: 'two versions are served and one is stored',
    stage: (scene) => scene.crd({ storage: 'v2' }),
    proof: [readWorks('v1'), readWorks('v2'), dropIsAllowed('v1')],
  },
  {
    name: 'the storage version is not served',
    stage: (scene) => scene.crd({ versions: [{ name: 'v1', served: false }, 'v2'], objects: [] }),
    proof: [readWorks()],
  },
];
