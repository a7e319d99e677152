import { isNewerThanKnown } from '../../../products/upgrade.ts';
import type { OperatorSubject } from '../../analysis/operator-subject.ts';
import type { Rule } from '../../analysis/rule.ts';

export const operatorReleaseUnknown: Rule<OperatorSubject> = {
  id: 'operator-release-unknown',
  kind: 'upgrade',
  title: 'The release is newer than the catalogue knows',
  severity: 'info',
  description:
    "The add-on's product file ends at an earlier minor release, so what later ones removed or require was not checked. `preflight` also says so when neither a tag nor a label names the release.",

  check({ install: { product, release, evidence }, isMain }) {
    if (!isMain || !isNewerThanKnown(product, release)) return undefined;
    return {
      severity: 'info',
      summary: `${product.name} ${release} is unknown to the catalogue.`,
      cause: `${product.name} ${release} is newer than ${product.newest ?? ''}, the last release that its product file knows.`,
      impact:
        'Its required stops, removed versions and dropped configurations are unknown, and were not checked.',
      evidence: [evidence],
      fix: {
        commands: [],
        advice: `Read the release notes of ${product.name} from ${product.newest ?? ''} on.`,
        verify: 'eks-webhook-auditor audit',
        lasting: 'Upgrade the auditor, or give it a newer product file.',
      },
    };
  },
};
