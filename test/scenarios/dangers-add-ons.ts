/** The scope of each add-on's webhooks in a stock install, reduced to what decides which requests they get. */
interface AddOn {
  name: string;
  namespace: string;
  webhooks: object[];
}

export const rule = (group: string, resources: string[], operations = ['CREATE'], more = {}) => ({
  apiGroups: [group],
  apiVersions: ['*'],
  resources,
  operations,
  ...more,
});

export const where = (key: string, operator: string, ...values: string[]) => ({ key, operator, values });
export const all = (...matchExpressions: object[]) => ({ matchExpressions });
export const NAME = 'kubernetes.io/metadata.name';

const WRITES = ['CREATE', 'UPDATE'];
const PODS = [rule('', ['pods'])];
const APP = 'app.kubernetes.io/name';
const notItself = all(where(APP, 'NotIn', 'aws-load-balancer-controller'));
const outsideGatekeeper = all(where(NAME, 'NotIn', 'gatekeeper-system'));

export const ADD_ONS: AddOn[] = [
  {
    name: 'aws-load-balancer-controller',
    namespace: 'kube-system',
    webhooks: [
      {
        rules: PODS,
        namespaceSelector: all(where('elbv2.k8s.aws/pod-readiness-gate-inject', 'In', 'enabled')),
        objectSelector: notItself,
      },
      { rules: [rule('', ['services'])], objectSelector: notItself },
      { rules: [rule('elbv2.k8s.aws', ['targetgroupbindings'], WRITES)] },
    ],
  },
  {
    name: 'cert-manager',
    namespace: 'cert-manager',
    webhooks: [{ rules: [rule('cert-manager.io', ['*/*'], WRITES)], timeoutSeconds: 30 }],
  },
  {
    name: 'gatekeeper',
    namespace: 'gatekeeper-system',
    webhooks: [
      {
        rules: [rule('*', ['*', 'pods/binding'], WRITES)],
        failurePolicy: 'Ignore',
        timeoutSeconds: 3,
        namespaceSelector: outsideGatekeeper,
      },
      { rules: [rule('', ['namespaces'], WRITES)], timeoutSeconds: 3, namespaceSelector: outsideGatekeeper },
    ],
  },
  {
    name: 'kyverno',
    namespace: 'kyverno',
    webhooks: [
      {
        rules: [rule('', ['pods'], WRITES), rule('apps', ['deployments'], WRITES)],
        namespaceSelector: all(where(NAME, 'NotIn', 'kube-system', 'kyverno')),
      },
      {
        rules: [rule('coordination.k8s.io', ['leases'], ['UPDATE'])],
        failurePolicy: 'Ignore',
        objectSelector: { matchLabels: { [APP]: 'kyverno' } },
      },
    ],
  },
  {
    name: 'istiod',
    namespace: 'istio-system',
    webhooks: [
      {
        rules: PODS,
        namespaceSelector: all(where('istio-injection', 'In', 'enabled')),
        objectSelector: all(where('sidecar.istio.io/inject', 'NotIn', 'false')),
      },
      {
        rules: PODS,
        namespaceSelector: all(where('istio-injection', 'DoesNotExist')),
        objectSelector: all(where('sidecar.istio.io/inject', 'In', 'true')),
      },
    ],
  },
  {
    name: 'linkerd-proxy-injector',
    namespace: 'linkerd',
    webhooks: [
      // As in its high-availability install, which fails closed.
      {
        rules: [rule('', ['pods', 'services'], ['CREATE'], { scope: 'Namespaced' })],
        namespaceSelector: all(
          where('config.linkerd.io/admission-webhooks', 'NotIn', 'disabled'),
          where(NAME, 'NotIn', 'kube-system', 'cert-manager'),
        ),
      },
    ],
  },
  {
    name: 'ingress-nginx',
    namespace: 'ingress-nginx',
    webhooks: [{ rules: [rule('networking.k8s.io', ['ingresses'], WRITES)] }],
  },
];

export const NAMESPACE_LABELS: Record<string, object> = {
  linkerd: { 'config.linkerd.io/admission-webhooks': 'disabled' },
};

/** These run beside the API server. */
export const EKS_WEBHOOKS = [
  { rules: PODS, failurePolicy: 'Ignore' },
  { rules: [rule('', ['nodes'], ['UPDATE'])], failurePolicy: 'Ignore' },
  { rules: PODS },
];
