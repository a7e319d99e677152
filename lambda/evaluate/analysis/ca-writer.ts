import { sh } from '../../model/shell.ts';
import type { Pod, Workload } from '../../model/snapshot/backend.ts';
import type { Lease } from '../../model/snapshot/ca-writer.ts';
import { isLive } from '../../model/snapshot/live-pod.ts';
import { fullName } from '../../model/snapshot/metadata.ts';
import { ifRead } from '../../model/snapshot/source.ts';
import { injectionOf } from '../../products/ca.ts';
import type { Product } from '../../products/schema.ts';
import { parseBundle } from './ca-bundle.ts';
import { run } from './remedy.ts';
import type { Context } from './rule.ts';
import { listedTargets } from './target.ts';
import { whyWorkloadIsDown, type Reason } from './why-not-ready.ts';

/** A leader renews its Lease every few seconds. This leaves room for a restart and for clocks that differ. */
const STALE_LEASE_MS = 10 * 60 * 1000;

/** As in "cert-manager's cainjector". */
export function writerName({ name, ca }: Product): string {
  if (ca?.writtenBy === 'job') return `the certificate Job of ${name}'s chart`;
  return `${name}'s ${ca?.component ?? 'controller'}`;
}

/** Why an add-on writes no CA, if that is known. It names no dependant, so that all of them share one cause. */
export function whyWriterIsDead(product: Product, context: Context): Reason | undefined {
  const { snapshot } = context;
  const writer = snapshot.caWriters?.find((each) => each.product === product.name);
  const deployments = ifRead(writer?.deployments);
  if (!deployments) return undefined;
  const leases = ifRead(writer?.leases) ?? [];
  const isStale = ({ spec: { renewTime } }: Lease): boolean =>
    Date.parse(snapshot.collectedAt) - Date.parse(renewTime ?? '') > STALE_LEASE_MS;
  const lead = `No CA is written, because ${writerName(product)}`;

  if (deployments.length === 0) {
    // Something that renews the Lease is the writer, under a name that is not known.
    if (!leases.every(isStale) || product.ca?.injectsFor.length === 0) return undefined;
    return {
      cause: `${lead} is not installed.`,
      evidence: [{ field: `Deployments of ${writerName(product)}`, value: 'none in any namespace' }],
      fix: { advice: `Install ${product.name} with its ${product.ca?.component ?? 'controller'} enabled.` },
    };
  }

  const reasons = deployments.map(({ workload, pods }) => whyWorkloadIsDown(workload, pods));
  const up = deployments.find((_, index) => !reasons[index]);
  const [down] = reasons;
  if (!up) return down && { ...down, cause: `${lead} is down. ${down.cause}` };
  const [lease] = leases;
  // Leader election can be switched off, so a missing Lease counts only while no CA shows that it works.
  if (!lease && writer?.leases?.status === 'read' && !hasInjectedAny(product, context)) {
    return {
      cause: `${lead} is Running but has never taken its leader election Lease.`,
      evidence: [{ field: `Lease ${product.ca?.lease ?? ''}`, value: 'none in any namespace' }],
      fix: {
        advice: `Let its service account get, create and update Leases in its leader election namespace, or move leader election to its own namespace. Its log names the refusal: kubectl logs ${deploymentOf(up.workload)}`,
      },
    };
  }
  if (!lease || !leases.every(isStale)) return undefined;
  return {
    cause: `${lead} is Running but has stopped working: it no longer renews its leader election Lease.`,
    evidence: [{ field: `Lease ${fullName(lease.metadata)} renewTime`, value: lease.spec.renewTime ?? '' }],
    fix: revive(up.workload, up.pods, lease),
  };
}

function hasInjectedAny(product: Product, { snapshot }: Context): boolean {
  return listedTargets(snapshot).some(
    ({ metadata, clientConfig }) =>
      injectionOf([product], metadata) !== undefined && parseBundle(clientConfig.caBundle).length > 0,
  );
}

function deploymentOf({ metadata }: Workload): string {
  return sh`${`deployment/${metadata.name}`} -n ${metadata.namespace ?? ''}`;
}

function revive(workload: Workload, pods: Pod[], { spec }: Lease): Reason['fix'] {
  const deployment = deploymentOf(workload);
  const restart = `kubectl rollout restart ${deployment}`;
  const lasting = "Alert on the age of that Lease: the pod's own status does not show this fault.";
  // Only a pod that took the Lease and then let it lapse is proven to be stuck.
  if (pods.filter(isLive).some((pod) => spec.holderIdentity?.startsWith(pod.metadata.name)))
    return { commands: [run(restart)], lasting };
  return {
    advice: `Its log says whether it may not take the Lease, or has leader election switched off: kubectl logs ${deployment}. If it is only stuck: ${restart}`,
    lasting,
  };
}
