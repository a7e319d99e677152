import { createHash } from 'node:crypto';

export type PodState = 'ready' | 'not-ready' | 'crash-loop' | 'image-pull' | 'unschedulable';

export const NODE_NAME = 'ip-10-0-0-2.ec2.internal';

const WAITING = {
  'crash-loop': { reason: 'CrashLoopBackOff', message: 'back-off 5m0s restarting failed container' },
  'image-pull': { reason: 'ImagePullBackOff', message: 'Back-off pulling image' },
};

/** What the scheduler and a kubelet would report. */
export function podStatus(state: PodState, address: string, { name, image }) {
  if (state === 'unschedulable') {
    const message = '0/1 nodes are available: 1 Insufficient cpu.';
    return {
      phase: 'Pending',
      conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message }],
    };
  }
  const ready = state === 'ready';
  const now = new Date().toISOString();
  const readiness = { status: ready ? 'True' : 'False', lastTransitionTime: now };
  const crashing = state === 'crash-loop';
  return {
    phase: state === 'image-pull' ? 'Pending' : 'Running',
    podIP: address,
    podIPs: [{ ip: address }],
    conditions: [
      { type: 'PodScheduled', status: 'True' },
      { type: 'ContainersReady', ...readiness },
      { type: 'Ready', ...readiness },
    ],
    containerStatuses: [
      {
        name,
        image,
        imageID: '',
        ready,
        restartCount: crashing ? 7 : 0,
        state: state in WAITING ? { waiting: WAITING[state] } : { running: { startedAt: now } },
        lastState: crashing ? { terminated: { exitCode: 1, reason: 'Error' } } : {},
      },
    ],
  };
}

const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => [
  { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true },
];

const shortHash = (text: string, length: number) =>
  createHash('sha256').update(text).digest('hex').slice(0, length);

export function replicaSetOf(deployment) {
  const { name, namespace } = deployment.metadata;
  const { replicas, selector, template } = deployment.spec;
  const hash = shortHash(name, 10);
  const labels = { ...template.metadata.labels, 'pod-template-hash': hash };
  return {
    apiVersion: 'apps/v1',
    kind: 'ReplicaSet',
    metadata: { name: `${name}-${hash}`, namespace, labels, ownerReferences: ownedBy(deployment) },
    spec: {
      replicas,
      selector: { matchLabels: { ...selector.matchLabels, 'pod-template-hash': hash } },
      template: { metadata: { labels }, spec: template.spec },
    },
  };
}

export function podOf(replicaSet, index: number, state: PodState, address: string) {
  const { name, namespace } = replicaSet.metadata;
  const { metadata, spec } = replicaSet.spec.template;
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name: `${name}-${shortHash(`${name}/${index}`, 5)}`,
      namespace,
      labels: metadata.labels,
      ownerReferences: ownedBy(replicaSet),
    },
    spec: state === 'unschedulable' ? spec : { nodeName: NODE_NAME, ...spec },
    status: podStatus(state, address, spec.containers[0]),
  };
}

/** The API server resolves a Service by its Endpoints up to 1.33, and by EndpointSlices from 1.34. */
export function endpointsOf(service, pods, targetPort: number) {
  const { name, namespace } = service.metadata;
  const ports = [{ name: service.spec.ports[0].name ?? '', port: targetPort, protocol: 'TCP' }];
  const backends = pods
    .filter(({ status }) => status.podIP)
    .map(({ metadata, status }) => ({
      ip: status.podIP,
      ready: status.containerStatuses[0].ready,
      targetRef: { kind: 'Pod', namespace, name: metadata.name, uid: metadata.uid },
    }));
  const addresses = (wanted: boolean) =>
    backends.filter(({ ready }) => ready === wanted).map(({ ip, targetRef }) => ({ ip, targetRef }));
  return [
    {
      apiVersion: 'v1',
      kind: 'Endpoints',
      metadata: { name, namespace },
      subsets:
        backends.length > 0
          ? [{ addresses: addresses(true), notReadyAddresses: addresses(false), ports }]
          : [],
    },
    {
      apiVersion: 'discovery.k8s.io/v1',
      kind: 'EndpointSlice',
      metadata: {
        name: `${name}-${shortHash(name, 5)}`,
        namespace,
        labels: { 'kubernetes.io/service-name': name },
        ownerReferences: ownedBy(service),
      },
      addressType: 'IPv4',
      ports: backends.length > 0 ? ports : [],
      endpoints: backends.map(({ ip, ready, targetRef }) => ({
        addresses: [ip],
        conditions: { ready, serving: ready, terminating: false },
        targetRef,
      })),
    },
  ];
}
