import { needsConversion } from '../../../model/snapshot/crd.ts';
import { fullName } from '../../../model/snapshot/metadata.ts';
import { knownCrds } from '../../../products/lookup.ts';
import { customResourceRole, toManifest } from '../../../products/rbac.ts';
import { run } from '../../analysis/remedy.ts';
import { notTested, type Rule } from '../../analysis/rule.ts';
import type { Target } from '../../analysis/target.ts';

export const conversionNotGranted: Rule<Target> = {
  id: 'conversion-probe-not-granted',
  kind: 'partly-audited',
  title: 'Conversion cannot be tested without a grant',
  severity: 'low; info for a known CRD that the standard role leaves out because it may hold secrets',
  description:
    "The auditor may not read this CRD's objects, so it cannot make the API server convert one. The finding carries " +
    'a ClusterRole that aggregates into the standard one. Leave it out if the objects hold anything secret.',

  check(target, { catalogue }) {
    if (target.type !== 'conversion' || !needsConversion(target.crd)) return undefined;
    if (target.probe?.outcome === 'inconclusive') return notTested('the probe gave no answer');
    if (target.probe?.outcome !== 'forbidden') return undefined;
    const known = knownCrds(catalogue, target.crd.metadata.name);
    const isLeftOutOnPurpose = known.length > 0 && !known.some(({ holdsNoSecrets }) => holdsNoSecrets);
    const { service } = target.clientConfig;
    return {
      severity: isLeftOutOnPurpose ? 'info' : 'low',
      sharedBy: service && fullName(service),
      summary: `Conversion of ${target.crd.spec.names.kind} was not tested.`,
      cause: 'The auditor has no grant to read these custom resources.',
      impact: 'A wrong certificate or a blocked port on this conversion webhook could go unseen.',
      evidence: target.probe.failures.map(({ request, version, error }) => ({
        field: `${request} at ${version}`,
        value: error,
      })),
      fix: {
        commands: [run(`kubectl apply -f - <<'EOF'\n${toManifest([customResourceRole(target.crd)])}EOF`)],
        verify: 'eks-webhook-auditor audit',
        lasting:
          "Commit this ClusterRole beside the auditor's own. `eks-webhook-auditor rbac --context ...` prints all that a cluster needs.",
      },
    };
  },
};
