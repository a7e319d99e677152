import satisfies from 'semver/functions/satisfies.js';
import { servedVersions } from '../../snapshot/crd.ts';
import type { Rule } from '../rule.ts';
import { sh } from '../shell.ts';
import { installEvidence } from './install.ts';
import type { OperatorSubject } from './subject.ts';

export const operatorCrdMismatch: Rule<OperatorSubject> = {
  id: 'operator-crd-mismatch',
  title: 'The CRD does not serve the version that its controller uses',
  severity: 'critical',
  description:
    'The controller and its CRDs are from different releases. Helm never upgrades the CRDs that a chart bundles, which is the usual reason.',

  check({ crd, install, known }) {
    const used = known.uses.find(({ releases }) => satisfies(install.release, releases))?.version;
    if (used === undefined || servedVersions(crd).includes(used)) return undefined;
    const running = `${install.operator.name} ${install.release}`;
    return {
      severity: 'critical',
      summary: `${running} needs ${crd.spec.names.kind} ${used}, which is not served.`,
      cause: `The CRDs are from another release than the running ${running}, which uses ${used}.`,
      impact: `${install.operator.name} cannot read its objects, so it does nothing.`,
      evidence: [
        installEvidence(install),
        { field: 'served versions', value: servedVersions(crd).join(', ') },
      ],
      fix: {
        commands: [],
        advice: `Apply the CRDs of ${install.release}, or go back to the controller release that matches these.`,
        verify: sh`kubectl get ${`${crd.spec.names.plural}.${used}.${crd.spec.group}`}`,
        lasting:
          'Install the CRDs from a chart of their own, at the same version as the controller, and upgrade them first.',
      },
    };
  },
};
