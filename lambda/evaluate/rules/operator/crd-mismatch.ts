import { sh } from '../../../model/shell.ts';
import { servedVersions } from '../../../model/snapshot/crd.ts';
import { inWords } from '../../../text.ts';
import { versionUsed } from '../../analysis/install.ts';
import type { OperatorSubject } from '../../analysis/operator-subject.ts';
import type { Rule } from '../../analysis/rule.ts';

export const operatorCrdMismatch: Rule<OperatorSubject> = {
  id: 'operator-crd-mismatch',
  kind: 'outage',
  title: 'The CRDs do not serve what their controller uses',
  severity: 'critical',
  description:
    'The controller and its CRDs are from different releases. Helm never upgrades the CRDs that a chart bundles, which is the usual reason.',

  check({ crd, install, absent, isMain }) {
    if (!crd) return undefined;
    const lacking = isMain ? absent.filter((name) => versionUsed(install, name)) : [];
    const own = versionUsed(install, crd.metadata.name);
    const isUnserved = own !== undefined && !servedVersions(crd).includes(own);
    const used = isUnserved ? own : lacking.map((name) => versionUsed(install, name))[0];
    if (used === undefined) return undefined;
    const running = `${install.product.name} ${install.release}`;
    return {
      severity: 'critical',
      summary: isUnserved
        ? `${running} needs ${crd.spec.names.kind} ${used}, which is not served.`
        : `${running} needs CRDs that are not installed: ${inWords(lacking)}.`,
      cause: `The CRDs are from another release than the running ${running}, which uses ${used}.`,
      impact: `${install.product.name} cannot read its objects, so it does nothing.`,
      evidence: [
        install.evidence,
        { field: 'served versions', value: servedVersions(crd).join(', ') },
        ...lacking.map((name) => ({ field: `CRD ${name}`, value: 'not found' })),
      ],
      fix: {
        commands: [],
        advice: `Apply the CRDs of ${install.release}, or go back to the controller release that matches these.`,
        verify: sh`kubectl get ${lacking[0] ?? `${crd.spec.names.plural}.${used}.${crd.spec.group}`}`,
        lasting:
          'Install the CRDs from a chart of their own, at the same version as the controller, and upgrade them first.',
      },
    };
  },
};
