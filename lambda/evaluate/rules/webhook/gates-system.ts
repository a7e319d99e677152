import { unique } from '../../../lists.ts';
import { isLive } from '../../../model/snapshot/live-pod.ts';
import type { Labels } from '../../../model/snapshot/metadata.ts';
import type { Snapshot } from '../../../model/snapshot/snapshot.ts';
import { need } from '../../../model/snapshot/source.ts';
import type { Webhook } from '../../../model/snapshot/webhook.ts';
import { inWords } from '../../../text.ts';
import { callPathOf } from '../../analysis/call-path.ts';
import { excludeNamespaces } from '../../analysis/commands.ts';
import { hedged, intercepts, LEADER_ELECTION, type Write } from '../../analysis/intercepts.ts';
import type { TargetRule } from '../../target-rule.ts';
import { isOnFargate } from '../target/kubelet-port.ts';

const NODE_LABELS = { 'kubernetes.io/os': 'linux' };

function systemPod(labels: Labels): Write {
  return { operation: 'CREATE', group: '', resource: 'pods', namespace: 'kube-system', labels };
}

/** What a cluster must be able to write to recover. `stops` says which webhook pods could not come back without it. */
const VITAL_WRITES: { what: string; write: Write; stops: 'all' | 'those that need the CNI' | 'none' }[] = [
  {
    what: 'kube-system pods',
    write: systemPod({ 'k8s-app': 'aws-node', 'app.kubernetes.io/name': 'aws-node' }),
    stops: 'those that need the CNI',
  },
  { what: 'kube-system pods', write: systemPod({ 'k8s-app': 'kube-proxy' }), stops: 'none' },
  { what: 'kube-system pods', write: systemPod({ 'k8s-app': 'kube-dns' }), stops: 'none' },
  {
    what: 'new nodes',
    write: { operation: 'CREATE', group: '', resource: 'nodes', labels: NODE_LABELS },
    stops: 'all',
  },
  { what: 'leader election leases', write: LEADER_ELECTION, stops: 'all' },
  { what: 'node leases', write: { ...LEADER_ELECTION, namespace: 'kube-node-lease' }, stops: 'all' },
  {
    what: 'node updates',
    write: { operation: 'UPDATE', group: '', resource: 'nodes', labels: NODE_LABELS },
    stops: 'none',
  },
];

export const gatesSystem: TargetRule = {
  id: 'gates-system',
  title: "The webhook gates the cluster's own workings",
  severity: 'medium when it can deadlock; otherwise low',
  description:
    'A fail-closed webhook whose rules and selectors match kube-system pods, nodes or leases. It can deadlock when its own pods need ' +
    'what it blocks. One that runs outside the cluster cannot.',

  check(target, { snapshot }) {
    if (target.type === 'conversion' || target.webhook.failurePolicy !== 'Fail') return undefined;
    const callPath = callPathOf(target, snapshot);
    // A missing Service is the greater problem.
    if (target.clientConfig.service && !callPath) return undefined;
    const gated = VITAL_WRITES.filter(({ write }) => intercepts(target.webhook, write, snapshot));
    if (gated.length === 0) return undefined;

    // A Service with no selector leads out of the cluster, as a URL does.
    const runsInside = callPath !== undefined && Object.keys(callPath.service.spec.selector).length > 0;
    const pods = runsInside ? need(callPath.backend.pods).filter(isLive) : [];
    const needsCni =
      snapshot.cluster.autoMode !== true &&
      !pods.some((pod) => pod.spec.hostNetwork === true || isOnFargate(pod));
    const canDeadlock =
      runsInside && gated.some(({ stops }) => stops === 'all' || (stops !== 'none' && needsCni));
    const { severity, evidence } = hedged(target.webhook);
    const what = inWords(unique(gated.map((vital) => vital.what)), VITAL_WRITES.length);
    const namespaces = gatedSystemNamespaces(target.webhook, snapshot);
    return {
      severity: canDeadlock ? severity : 'low',
      summary: `Webhook ${target.webhook.name} gates ${what}.`,
      cause: `A fail-closed webhook does not exclude ${what}.`,
      impact: canDeadlock
        ? 'If its pods go down, the cluster cannot do what it takes to bring them back: a deadlock.'
        : `While it is down, ${what} are refused.`,
      evidence: [
        { field: `webhooks[${target.webhook.name}]`, value: `failurePolicy Fail, matches ${what}` },
        ...evidence,
      ],
      fix: {
        commands: namespaces.length > 0 ? [excludeNamespaces(target, namespaces)] : [],
        advice: gated.some(({ write }) => write.namespace === undefined)
          ? 'Take nodes out of its rules: a namespaceSelector cannot exclude them.'
          : undefined,
        verify: 'eks-webhook-auditor audit',
      },
    };
  },
};

export function gatedSystemNamespaces(webhook: Webhook, snapshot: Snapshot): string[] {
  return VITAL_WRITES.flatMap(({ write }) =>
    intercepts(webhook, write, snapshot) ? (write.namespace ?? []) : [],
  );
}
