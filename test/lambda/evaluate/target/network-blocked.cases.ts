import { read } from '../../../../lambda/model/snapshot/source.ts';
import { pod, slice, unread } from '../build-snapshot.ts';
import { targetRuleTable } from '../rule-table.ts';

const rule = (port: number, peers: object, toPort = port) => ({
  ...{ fromPort: port, toPort, groups: [], cidrs: [], prefixLists: [] },
  ...peers,
});
const ANYWHERE = rule(0, { cidrs: ['0.0.0.0/0'] }, 65_535);
const FROM_CLUSTER = { groups: ['sg-cluster'] };
const NODE = { id: 'eni-node', groups: ['sg-extra', 'sg-node'], addresses: ['10.0.0.1'], services: [] };
const UNCALLED = {
  series: [],
  probe: { outcome: 'not-applied', survey: { removedVersions: [], annotations: [] } },
};

const vpc = (ingress: object[], { egress = [ANYWHERE], ...network }: Record<string, object[]> = {}) => ({
  network: read({
    vpcId: 'vpc-1',
    cidrs: ['10.0.0.0/16'],
    controlPlane: [{ id: 'eni-api', groups: ['sg-eks', 'sg-cluster'], addresses: ['10.0.9.1'] }],
    endpoints: [NODE],
    nodes: [],
    groups: [
      { id: 'sg-eks', ingress: [], egress },
      { id: 'sg-cluster', ingress: [], egress: [] },
      { id: 'sg-extra', ingress: [], egress: [] },
      { id: 'sg-node', ingress: [rule(10250, FROM_CLUSTER), ...ingress], egress: [] },
    ],
    ...network,
  }),
});
const uncalled = (snapshot: object, more = {}) => ({ ...UNCALLED, snapshot, ...more });
const OPEN_IT = [
  'aws ec2 authorize-security-group-ingress --group-id sg-node --protocol tcp --port 8443 --source-group sg-cluster',
];
const closed = (name: string, given: object, commands = OPEN_IT) =>
  ({ name, given, severity: 'critical', cause: 'reach port 8443', commands }) as const;

const overlay = (plugins: string[], spec = {}) =>
  uncalled(
    { ...vpc([], { endpoints: [] }), networkPlugins: read(plugins) },
    {
      pods: [{ ...pod(), spec: { ...pod().spec, ...spec } }],
      slices: [
        { ...slice([]), endpoints: [{ addresses: ['172.20.0.4'], targetRef: { name: 'billing-abc-1' } }] },
      ],
    },
  );

export default targetRuleTable('network-blocked', {
  bad: [
    closed('a port that no rule covers', uncalled(vpc([]))),
    closed("only the Service's port open", uncalled(vpc([rule(443, FROM_CLUSTER)]))),
    closed('a port open between nodes', uncalled(vpc([rule(1025, { groups: ['sg-node'] }, 65_535)]))),
    closed(
      'a range without the control plane',
      uncalled(vpc([rule(8443, { cidrs: ['10.0.0.0/24', '::/0'] })])),
    ),
    closed(
      'a control plane that may not call out',
      uncalled(vpc([rule(8443, FROM_CLUSTER)], { egress: [] })),
      [
        "aws ec2 authorize-security-group-egress --group-id sg-eks --ip-permissions 'IpProtocol=tcp,FromPort=8443,ToPort=8443,UserIdGroupPairs=[{GroupId=sg-extra}]'",
      ],
    ),
    {
      name: 'an overlay network',
      given: overlay(['cilium']),
      severity: 'critical',
      cause: 'overlay network (cilium)',
      advice: 'hostNetwork: true',
    },
  ],
  quiet: [
    { name: 'a rule for the group', given: uncalled(vpc([rule(8443, FROM_CLUSTER)])) },
    { name: 'a rule for the range', given: uncalled(vpc([rule(8000, { cidrs: ['10.0.8.0/22'] }, 9000)])) },
    { name: 'a prefix list', given: uncalled(vpc([rule(8443, { prefixLists: ['pl-1'] })])) },
    { name: 'no interface for the pod', given: uncalled(vpc([], { endpoints: [] })) },
    { name: 'no interface for the control plane', given: uncalled(vpc([], { controlPlane: [] })) },
    {
      name: 'a group that was not listed',
      given: uncalled(vpc([], { endpoints: [{ ...NODE, groups: ['sg-node', 'sg-shared'] }] })),
    },
    { name: 'a role that may not read EC2', given: uncalled({ network: unread('describe the VPC') }) },
    { name: 'calls that are answered', given: { snapshot: vpc([]) } },
    { name: 'Cilium chained to the VPC CNI', given: overlay(['aws-node', 'cilium']) },
    { name: 'the host network beside an overlay', given: overlay(['cilium'], { hostNetwork: true }) },
  ],
});
