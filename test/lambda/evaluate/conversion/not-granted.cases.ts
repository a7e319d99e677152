import { failedProbe } from '../build-snapshot.ts';
import { ruleTable } from '../rule-table.ts';

const GRANT = `kubectl apply -f - <<'EOF'
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: eks-webhook-auditor:widgets.example.com
  labels:
    eks-webhook-auditor/aggregate: "true"
rules:
  - apiGroups:
      - example.com
    resources:
      - widgets
    verbs:
      - get
      - list
EOF`;

export default ruleTable('conversion-probe-not-granted', {
  bad: [
    {
      name: 'a forbidden probe, with the role to apply',
      given: { caller: 'conversion', probe: failedProbe('forbidden', 'forbidden') },
      severity: 'low',
      cause: 'no grant',
      commands: [GRANT],
    },
  ],
  quiet: [
    { name: 'a probe that passed', given: { caller: 'conversion' } },
    { name: 'a CRD without a conversion webhook', given: {} },
  ],
});
