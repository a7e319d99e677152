import { unreadSources } from '../../../model/snapshot/snapshot.ts';
import { inWords } from '../../../text.ts';
import type { ClusterSubject } from '../../analysis/cluster-subject.ts';
import { grantAccess } from '../../analysis/onboarding.ts';
import { notTested, type Rule } from '../../analysis/rule.ts';

const MOST_EVIDENCE = 10;
const ONE_ROLE = 'Apply the output of `eks-webhook-auditor rbac` to every cluster from one place.';
const AFTER_A_FAILURE = {
  advice: 'Audit it again. If the time ran out, give `eks-webhook-auditor audit` a longer --timeout.',
  lasting: "If it keeps happening, look at the API server's load and at any proxy in between.",
};

export const clusterPartial: Rule<ClusterSubject> = {
  id: 'cluster-partial',
  kind: 'partly-audited',
  title: 'A cluster was only partly audited',
  severity: 'medium when a source is forbidden; low when it only failed',
  description:
    'Something that the standard role grants could not be read. The checks that need it are listed as not run, ' +
    'and their open findings stay open.',

  check(_subject, { snapshot }) {
    if (snapshot.unreachable) return notTested('the cluster was unreachable');
    const unread = unreadSources(snapshot);
    if (unread.length === 0) return undefined;
    const isForbidden = unread.some(({ status }) => status === 'forbidden');
    return {
      severity: isForbidden ? 'medium' : 'low',
      summary: `The auditor could not ${inWords(
        unread.map(({ request }) => request),
        3,
      )}.`,
      cause: isForbidden
        ? "The auditor's RBAC in the cluster is incomplete (403)."
        : 'Some requests to the API server failed.',
      impact: 'The checks that need these did not run, so faults could go unseen.',
      evidence: unread
        .slice(0, MOST_EVIDENCE)
        .map(({ request, error }) => ({ field: request, value: error })),
      fix: {
        ...(isForbidden ? { ...grantAccess(), lasting: ONE_ROLE } : AFTER_A_FAILURE),
        verify: 'The next run lists the cluster as audited.',
      },
    };
  },
};
