import { errorReply } from '../lab/aws/calls.ts';
import { jsonReply, type Aws, type Cluster } from '../lab/index.ts';

/** Answers the EKS calls that Terraform adds. The API server honours the access entries that they make. */
export function answerEksWrites(aws: Aws, cluster: Cluster, network: object) {
  const accessEntries: Record<string, string[]> = {};

  aws.intercept({ service: 'eks', method: 'POST', path: '/clusters' }, ({ account, region, body }) => {
    const { name, roleArn, tags, resourcesVpcConfig } = JSON.parse(body.toString());
    const describe = {
      roleArn,
      createdAt: Date.now() / 1000,
      resourcesVpcConfig: { ...resourcesVpcConfig, ...network },
    };
    const added = aws.addCluster({ account: account!, region, name, tags, cluster, accessEntries, describe });
    return jsonReply({ cluster: added.description });
  });

  aws.intercept(
    ({ service, path }) => service === 'eks' && path.includes('/access-entries'),
    (call) => {
      const [, , clusterName, , named] = call.path.split('/').map(decodeURIComponent);
      const created = call.method === 'POST' ? JSON.parse(call.body.toString()) : undefined;
      const principalArn = named ?? created.principalArn;
      if (created) accessEntries[principalArn] = created.kubernetesGroups;
      const kubernetesGroups = accessEntries[principalArn];
      if (!kubernetesGroups) return errorReply(call, 404, 'ResourceNotFoundException');
      if (call.method === 'DELETE') delete accessEntries[principalArn];
      const times = { createdAt: 0, modifiedAt: 0 };
      return jsonReply({
        accessEntry: { clusterName, principalArn, kubernetesGroups, type: 'STANDARD', ...times },
      });
    },
  );
  return accessEntries;
}
