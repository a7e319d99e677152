import type { Operator } from './operator.ts';

// From the git tags of aws/karpenter-provider-aws, 0.16.0 to 1.14.1.

const BETA_THEN_V1 = {
  uses: [
    { releases: '>=0.32.0 <1.0.0', version: 'v1beta1' },
    { releases: '>=1.0.0', version: 'v1' },
  ],
  incompatible: ['v1beta1', 'v1'],
};

const CONVERTING_PATCHES = '~0.33.6 || ~0.34.7 || ~0.35.6 || ~0.36.3 || ~0.37.1';
const LAST_PATCHES = '~0.33.12 || ~0.34.13 || ~0.35.12 || ~0.36.9 || ~0.37.8';

export const karpenter: Operator = {
  name: 'Karpenter',
  appName: 'karpenter',
  container: 'controller',
  configurations: [
    { name: 'defaulting.webhook.provisioners.karpenter.sh', shipped: '<0.19.0' },
    { name: 'validation.webhook.provisioners.karpenter.sh', shipped: '<0.19.0' },
    { name: 'validation.webhook.config.karpenter.sh', shipped: '<1.0.0' },
    { name: 'defaulting.webhook.karpenter.sh', shipped: '>=0.19.0 <0.27.1' },
    { name: 'validation.webhook.karpenter.sh', shipped: '>=0.19.0 <1.0.0' },
    { name: 'defaulting.webhook.karpenter.k8s.aws', shipped: '>=0.19.0 <1.0.0' },
    { name: 'validation.webhook.karpenter.k8s.aws', shipped: '>=0.19.0 <1.0.0' },
  ],
  crds: [
    { name: 'nodepools.karpenter.sh', ...BETA_THEN_V1 },
    { name: 'nodeclaims.karpenter.sh', ...BETA_THEN_V1 },
    { name: 'ec2nodeclasses.karpenter.k8s.aws', ...BETA_THEN_V1 },
    { name: 'provisioners.karpenter.sh', uses: [{ releases: '<0.32.0', version: 'v1alpha5' }] },
    { name: 'awsnodetemplates.karpenter.k8s.aws', uses: [{ releases: '<0.32.0', version: 'v1alpha1' }] },
  ],
  converts: `${CONVERTING_PATCHES} || ~1.0.0`,
  whenStalled: 'Karpenter can stop provisioning nodes',
  wrongConversionTarget:
    "The CRDs bundled with the karpenter chart always name kube-system/karpenter. Install them with the karpenter-crd chart in Karpenter's " +
    'namespace (set webhook.serviceName if the Service has another name), and the main chart with --skip-crds. CRDs that exist already ' +
    'first need the label app.kubernetes.io/managed-by=Helm and the annotations meta.helm.sh/release-name and meta.helm.sh/release-namespace.',
  leakAlsoBlocks: [
    { running: '*', groups: ['karpenter.sh'], impact: 'No new nodes are provisioned.' },
    {
      running: '~1.0.0',
      groups: ['karpenter.sh', 'karpenter.k8s.aws'],
      impact: 'The v1 migration is blocked too, since it rewrites every object.',
    },
  ],
  blockingAnnotations: [
    {
      crd: 'nodepools.karpenter.sh',
      key: 'compatibility.karpenter.sh/v1beta1-kubelet-conversion',
      before: '1.1.0',
      fatalIn: '>=1.1.0 <1.6.0',
      impact:
        'On 1.0 it overrides EC2NodeClass.spec.kubelet. Releases 1.1.0 to 1.5.8 exit at start-up while any NodePool has it, and later ones ignore its settings.',
      cure: 'Copy its values to spec.kubelet of the EC2NodeClass first, or the nodes will drift. Then remove the annotation:',
    },
  ],
  upgradePath: [
    {
      from: '<0.32.0',
      to: '<0.33.0',
      step: 'Go to 0.32, the only line with both the alpha and the beta APIs, and migrate the objects there.',
    },
    {
      from: '~0.32.0',
      to: '<1.0.0',
      step: 'Migrate every object to v1beta1, then go to the last patch of any of 0.33 to 0.37.',
    },
    {
      from: LAST_PATCHES,
      to: '<1.1.0',
      step: 'Go to 1.0.6 or a later 1.0 patch, CRDs first, with webhooks on. Then delete the admission webhook configurations that remain.',
    },
    {
      from: '<1.0.0',
      to: '<1.1.0',
      advised: '<1.0.0',
      step: 'Go to the last patch of this minor (0.33.12, 0.34.13, 0.35.12, 0.36.9 or 0.37.8) with webhooks on, which keeps a rollback possible. Then go to 1.0, not past it.',
    },
    {
      from: '<1.0.6',
      to: '<1.1.0',
      step: 'Go to 1.0.6 or a later 1.0 patch with webhooks on, which migrates the stored objects to v1 before 1.1.',
    },
    {
      from: '<1.1.0',
      to: '*',
      step: 'Go to 1.1 or later once storedVersions is ["v1"] on all three CRDs and no NodePool has the kubelet-conversion annotation.',
    },
  ],
  kubernetes: [
    { releases: '0.21 - 0.24', oldest: 21, newest: 24 },
    { releases: '0.25 - 0.27', oldest: 21, newest: 25 },
    { releases: '0.28 - 0.30', oldest: 23, newest: 27 },
    { releases: '0.31 - 0.33', oldest: 23, newest: 28 },
    { releases: '0.34 - 0.36', oldest: 23, newest: 29 },
    { releases: '0.37', oldest: 23, newest: 30 },
    { releases: '1.0.0 - 1.0.4', oldest: 25, newest: 30 },
    { releases: '1.0.5 - 1.1', oldest: 25, newest: 31 },
    { releases: '1.2 - 1.4', oldest: 25, newest: 32 },
    { releases: '1.5', oldest: 26, newest: 33 },
    { releases: '1.6 - 1.8', oldest: 26, newest: 34 },
    { releases: '1.9 - 1.12', oldest: 26, newest: 35 },
    { releases: '1.13 - 1.14', oldest: 26, newest: 36 },
  ],
};
