import { unique } from '../../../lists.ts';
import { familyOf } from '../../../model/cidr.ts';
import { sh } from '../../../model/shell.ts';
import type { Network, NetworkInterface } from '../../../model/snapshot/network.ts';
import type { Snapshot } from '../../../model/snapshot/snapshot.ts';
import { ifRead } from '../../../model/snapshot/source.ts';
import { inWords } from '../../../text.ts';
import { endpointsOf, type CallPath, type Endpoint } from '../call-path.ts';
import { run } from '../remedy.ts';
import { notTested, type NotTested } from '../rule.ts';
import type { Fault } from '../target-rule.ts';
import { missingRules, type MissingRule } from './security-groups.ts';

/** `isPartial`: some calls get through, depending on the pod and the API server. */
export type Blockage = Fault & { isPartial?: boolean };

interface Route {
  endpoint: Endpoint;
  to?: NetworkInterface;
  missing: MissingRule[] | undefined;
}

/** Judges each pair of a control plane interface and a ready endpoint. Undefined if the groups allow them all. */
export function closedPort(callPath: CallPath, snapshot: Snapshot): Blockage | NotTested | undefined {
  const network = ifRead(snapshot.network);
  if (!network) return notTested('EC2 could not be read');
  if (network.controlPlane.length === 0) return notTested('no interface of the control plane was found');
  const routes = endpointsOf(callPath)
    .filter(({ ready }) => ready)
    .flatMap((endpoint) => routesTo(endpoint, callPath, network));
  const closed = routes.filter(({ missing }) => missing?.length);
  if (closed.length > 0) return blockage(callPath, closed, closed.length < routes.length, snapshot);
  if (routes.length === 0) return notTested('no endpoint is ready');
  if (routes.some(({ to }) => !to)) return notTested('no network interface was found for an endpoint');
  return routes.some(({ missing }) => !missing)
    ? notTested('its security groups do not settle whether the port is open')
    : undefined;
}

function routesTo(endpoint: Endpoint, callPath: CallPath, network: Network): Route[] {
  const { address, port } = endpoint;
  const isToCome = familyOf(address) === undefined;
  const holders = isToCome
    ? likelyHolders(callPath, network)
    : network.endpoints
        .filter(({ addresses }) => addresses.includes(address))
        .map((holder) => ({ ...holder, addresses: [address] }));
  if (port === undefined || holders.length === 0) return [{ endpoint, missing: undefined }];
  const routes = holders.flatMap((to) =>
    network.controlPlane.map((from) => ({
      endpoint,
      to,
      missing: missingRules(from, to, port, network.groups),
    })),
  );
  // Where a pod will land is not known, so its port is closed only if it is closed everywhere.
  const dependsOnNode = isToCome && unique(routes, ({ missing }) => missing?.length === 0).length > 1;
  return dependsOnNode ? routes.map((route) => ({ ...route, missing: undefined })) : routes;
}

/** For a pod that `preflight` foresees: where the Service's pods are today, or else where any pod may be. */
function likelyHolders({ name }: CallPath, { endpoints, nodes }: Network): NetworkInterface[] {
  const today = endpoints.filter(({ services }) => services.includes(name));
  return today.length > 0 ? today : [...nodes, ...endpoints];
}

function blockage({ name }: CallPath, closed: Route[], isPartial: boolean, { cluster }: Snapshot): Blockage {
  const rules = unique(
    closed.flatMap(({ missing = [] }) => missing),
    (rule) => JSON.stringify(rule),
  );
  const ports = inWords(unique(rules.map(({ port }) => String(port))));
  const pods = `${isPartial ? 'some of ' : ''}the pods behind Service ${name}`;
  const account = cluster.account === undefined ? '' : ` in account ${cluster.account}`;
  return {
    isPartial,
    summary: `The control plane cannot reach port ${ports} of ${pods}.`,
    cause: `No security group rule lets the control plane reach port ${ports} of ${pods}, so calls to them time out.`,
    evidence: [
      ...unique(closed, ({ endpoint, to }) => `${endpoint.name} ${to?.groups.join() ?? ''}`).map(
        ({ endpoint, to }) => ({
          field: `endpoint ${endpoint.name}`,
          value: `${endpoint.address}, on ${to?.id ?? ''} with ${to?.groups.join(', ') ?? ''}`,
        }),
      ),
      ...rules.map(({ direction, group, peer, port }) => ({
        field: `security group ${group}`,
        value: `no ${direction} rule for TCP ${port} ${direction === 'ingress' ? 'from' : 'to'} ${peer}`,
      })),
    ],
    fix: {
      commands: rules.map((rule) => run(authorize(rule, cluster.region))),
      precedesApply: true,
      advice: `Run this${account}. A test from a pod proves nothing: nodes may reach a port that the control plane cannot.`,
      lasting:
        'Add the same rule to the code that owns the group, such as node_security_group_additional_rules in the Terraform EKS module.',
    },
  };
}

function authorize({ direction, group, peer, port }: MissingRule, region: string | undefined): string {
  const permission = `IpProtocol=tcp,FromPort=${port},ToPort=${port},UserIdGroupPairs=[{GroupId=${peer}}]`;
  const command =
    direction === 'ingress'
      ? sh`aws ec2 authorize-security-group-ingress --group-id ${group} --protocol tcp --port ${port} --source-group ${peer}`
      : sh`aws ec2 authorize-security-group-egress --group-id ${group} --ip-permissions ${permission}`;
  return region === undefined ? command : command + sh` --region ${region}`;
}
