import { staleVersions } from '../../../model/snapshot/crd.ts';
import { removalOf } from '../../../products/removals.ts';
import type { CrdSubject } from '../../analysis/crd-subject.ts';
import { migrationFix, storedVersionsEvidence } from '../../analysis/migration.ts';
import type { Rule } from '../../analysis/rule.ts';

export const storedVersionBlocksUpgrade: Rule<CrdSubject> = {
  id: 'stored-version-blocks-upgrade',
  kind: 'upgrade',
  answers: ['stored-version-refused'],
  preflight: { followsAnUpgrade: true },
  title: 'A known release removes a version that is still stored',
  severity: 'medium',
  description:
    'The removals of Karpenter, Flux, cert-manager, External Secrets, Gateway API, Kyverno and Cluster API are known. The finding names the release.',

  check({ crd }) {
    const removal = removalOf(crd.metadata.name, staleVersions(crd));
    if (!removal) return undefined;
    const { release, version, tool } = removal;
    const fix = migrationFix(crd);
    return {
      severity: 'medium',
      summary: `storedVersions lists ${version}, which ${release} removes.`,
      cause: `${release} removes ${version}, but objects stored that way were never recorded as migrated.`,
      impact: `The API server will refuse the CRDs of ${release}, and the upgrade will stop halfway.`,
      evidence: storedVersionsEvidence(crd),
      fix:
        tool === undefined
          ? fix
          : { ...fix, lasting: `Migrate before each upgrade. The project's own way is ${tool}.` },
    };
  },
};
