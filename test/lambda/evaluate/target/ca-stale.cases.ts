import { caBundle, createCa, createLeaf } from '../../../lab/certificates.ts';
import { bundleOf, failedProbe, GOOD_BUNDLE, NOW } from '../build-snapshot.ts';
import { ruleTable } from '../rule-table.ts';
import { OLD_BUNDLE, ownCalls, sibling, siblingCalls, versioned } from '../siblings.ts';

const stale = { clientConfig: { caBundle: OLD_BUNDLE }, ...sibling() };
const converting = { ...stale, caller: 'conversion' } as const;
const READ_CA = `ca=$(kubectl get mutatingwebhookconfiguration/sibling -o 'jsonpath={.webhooks[?(@.name=="sibling.example.com")].clientConfig.caBundle}')`;

const life = { notBefore: new Date(NOW.getTime() - 86_400_000), notAfter: new Date(NOW.getTime() + 1e10) };
const leafOfAnIntermediate = caBundle(await createLeaf({ issuer: await createCa(life), ...life }));

export default [
  ...ruleTable('webhook-ca-stale', {
    bad: [
      {
        name: 'failures beside a working sibling',
        given: { ...stale, series: [ownCalls(1, 0), siblingCalls(0, 5)] },
        severity: 'critical',
        cause: 'unknown authority',
        commands: [
          `${READ_CA} && kubectl patch validatingwebhookconfiguration/billing -p '{"webhooks":[{"name":"check.example.com","clientConfig":{"caBundle":"'"$ca"'"}}]}'`,
        ],
      },
      {
        name: 'the older CA when nothing has called either',
        given: { ...stale, series: [] },
        severity: 'medium',
        cause: 'the older one',
      },
      {
        name: "a newer CA, without a command, when the sibling's answers may be old",
        given: { ...sibling(OLD_BUNDLE), series: [siblingCalls(0, 5)] },
        severity: 'medium',
        cause: 'only the other is known to have worked',
      },
    ],
    good: [
      {
        name: 'the successor of a leftover that was once answered',
        given: {
          metadata: versioned('2.0.0'),
          ...sibling(OLD_BUNDLE, versioned('1.0.0')),
          series: [siblingCalls(0, 5)],
        },
      },
      {
        name: 'a sibling whose CA has expired',
        given: { ...sibling(await bundleOf([-50, -1])), series: [siblingCalls(0, 5)] },
      },
    ],
    quiet: [
      { name: 'one CA', given: sibling(GOOD_BUNDLE) },
      {
        name: 'a root beside a leaf that may chain to it',
        given: { ...sibling(leafOfAnIntermediate), series: [ownCalls(0, 5), siblingCalls(0, 5)] },
      },
    ],
  }),
  ...ruleTable('conversion-ca-stale', {
    bad: [
      {
        name: 'a probe that meets an unknown authority',
        given: { ...converting, probe: failedProbe('x509: certificate signed by unknown authority') },
        severity: 'critical',
        cause: 'unknown authority',
        commands: [
          `${READ_CA} && kubectl patch crd/widgets.example.com --type=merge -p '{"spec":{"conversion":{"webhook":{"clientConfig":{"caBundle":"'"$ca"'"}}}}}'`,
        ],
      },
    ],
    good: [
      { name: 'a probe that passes', given: converting },
      {
        name: 'a probe that fails for another reason',
        given: { ...converting, probe: failedProbe('connection refused') },
      },
    ],
  }),
];
