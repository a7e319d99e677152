import type { Workload } from '../../../model/snapshot/backend.ts';
import { fullName } from '../../../model/snapshot/metadata.ts';
import { ifRead, need } from '../../../model/snapshot/source.ts';
import type { ServiceReference } from '../../../model/snapshot/webhook.ts';
import { parseBundle, trustOverlaps } from '../ca-bundle.ts';
import { callPathOf } from '../call-path.ts';
import { editOf } from '../commands.ts';
import { formerWorkloads } from '../former-workloads.ts';
import { intendedService } from '../intended-service.ts';
import type { Context } from '../rule.ts';
import { sameNamedAs } from '../siblings.ts';
import { backendOf, namespaceOf, type AdmissionTarget } from '../target.ts';
import { coversTheSame } from './covers.ts';
import type { Leak } from './leak.ts';

/** Its Service is gone, and nothing is left that it could be pointed at. */
export function backendGone(target: AdmissionTarget, context: Context): Leak | undefined {
  const { snapshot } = context;
  const reference = target.clientConfig.service;
  // Deleting the configuration would take its other webhooks with it.
  const allAreGone = target.configuration.webhooks.every(
    ({ clientConfig: { service } }) => service && need(backendOf(snapshot, service).service) === null,
  );
  if (!reference || !allAreGone) return undefined;
  const called = fullName(reference);
  const backend = backendOf(snapshot, reference);
  need(backend.lookalikes);

  // While its own workload runs, only the Service was lost, whatever other installs there are.
  const sameNamed = sameNamedAs(target, snapshot).filter((other) => callPathOf(other, snapshot));
  const theirs = sameNamed.flatMap((other) => ifRead(callPathOf(other, snapshot)?.backend.workloads) ?? []);
  const isOwn = ({ metadata }: Workload): boolean =>
    !theirs.some((workload) => fullName(workload.metadata) === fullName(metadata));
  const neighbours = formerWorkloads(target, reference, need(backend.workloads));
  if (neighbours.some(isOwn)) return undefined;

  const successor = sameNamed.find((other) => replaces(other, target, reference, context));
  if (successor) {
    return {
      summary: `Left over from an earlier install: Service ${called} does not exist.`,
      cause: `This is left over from an earlier install: Service ${called} is gone, and ${successor.resource.name} has taken its place.`,
      evidence: [
        {
          field: `webhook ${target.webhook.name}`,
          value: `also in ${successor.resource.name}, whose Service exists`,
        },
      ],
    };
  }
  if (neighbours.length > 0 || intendedService(target, reference, context).possible.length > 0)
    return undefined;
  const namespaceIsGone = ifRead(namespaceOf(snapshot, reference.namespace)) === null;
  return {
    summary: `Left over from an uninstall: Service ${called} does not exist.`,
    cause: `This is left over from an uninstall: Service ${called} is gone, and so is its ${namespaceIsGone ? 'namespace' : 'workload'}.`,
    evidence: [{ field: `${target.field}.service`, value: `${called}: not found` }],
    fix: {
      commands: [{ ...editOf(target), verb: 'delete' }],
      advice: 'If the operator should be running, reinstall it instead.',
    },
  };
}

/** A newer release may have changed its rules. Then its own CA shows that it is another install of the same application. */
function replaces(
  other: AdmissionTarget,
  target: AdmissionTarget,
  reference: ServiceReference,
  context: Context,
): boolean {
  if (coversTheSame(other, target)) return true;
  const { certain } = intendedService(target, reference, context);
  const [ours, theirs] = [
    parseBundle(target.clientConfig.caBundle),
    parseBundle(other.clientConfig.caBundle),
  ];
  return (
    certain !== undefined &&
    fullName(certain.metadata) === callPathOf(other, context.snapshot)?.name &&
    ours.length > 0 &&
    !trustOverlaps(ours, theirs)
  );
}
