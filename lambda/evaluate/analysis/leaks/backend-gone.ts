import { unique } from '../../../lists.ts';
import type { Service } from '../../../model/snapshot/backend.ts';
import { fullName } from '../../../model/snapshot/metadata.ts';
import { ifRead, need } from '../../../model/snapshot/source.ts';
import { parseBundle, trustOverlaps } from '../ca-bundle.ts';
import { callPathOf } from '../call-path.ts';
import { webhookCaller } from '../caller.ts';
import { editOf } from '../commands.ts';
import { formerWorkloads, inRole, isSameRelease } from '../former-workloads.ts';
import { intendedService } from '../intended-service.ts';
import { whyNothingServes } from '../lost-service.ts';
import type { Context } from '../rule.ts';
import { sameNamedAs, siblingsOf } from '../siblings.ts';
import { backendOf, namespaceOf, type AdmissionTarget } from '../target.ts';
import { coversTheSame } from './covers.ts';
import type { Leak } from './leak.ts';

/** Its Service is gone, and nothing is left that it could be pointed at. */
export function backendGone(target: AdmissionTarget, context: Context): Leak | undefined {
  const { snapshot } = context;
  const { webhooks } = target.configuration;
  // Deleting the configuration would take its other webhooks with it, so each must be a leftover.
  const allAreGone = webhooks.every(
    ({ clientConfig: { service } }) => service && need(backendOf(snapshot, service).service) === null,
  );
  const leak = allAreGone ? leakOf(target, context) : undefined;
  if (!leak) return undefined;
  const othersAreLeaks = unique(webhooks, ({ clientConfig: { service } }) =>
    service ? fullName(service) : '',
  ).every((webhook) => leakOf({ ...target, webhook, clientConfig: webhook.clientConfig }, context));
  return othersAreLeaks ? leak : undefined;
}

function leakOf(target: AdmissionTarget, context: Context): Leak | undefined {
  const { snapshot } = context;
  const reference = target.clientConfig.service;
  if (!reference) return undefined;
  const called = fullName(reference);
  const backend = backendOf(snapshot, reference);
  need(backend.lookalikes);
  need(backend.workloads);

  // While its own workload may run, only the Service was lost, whatever other installs there are.
  const caller = webhookCaller(target, reference, context.catalogue);
  const former = formerWorkloads(caller, context);
  const sameNamed = sameNamedAs(target, snapshot).filter((other) => callPathOf(other, snapshot));
  const theirs = sameNamed.flatMap((other) => ifRead(callPathOf(other, snapshot)?.backend.workloads) ?? []);
  const mayBeOwn = inRole(former, 'server', 'relative', 'neighbour', 'has-service').some(
    ({ workload }) => !theirs.some(({ metadata }) => fullName(metadata) === fullName(workload.metadata)),
  );
  if (mayBeOwn) return undefined;

  const { certain, possible } = intendedService(caller, former, context);
  const successor = sameNamed.find((other) => replaces(other, target, certain, context));
  if (successor) {
    const stillRuns = inRole(former, 'sibling').some(({ workload }) =>
      isSameRelease(workload.metadata, target.metadata),
    );
    return {
      summary: `Left over from ${stillRuns ? 'a server that was switched off' : 'an earlier install'}: Service ${called} does not exist.`,
      cause: stillRuns
        ? `Its release runs without the server for it: there is no Service ${called} and no workload for one, and ${successor.resource.name} does the same work.`
        : `This is left over from an earlier install: Service ${called} is gone, and ${successor.resource.name} has taken its place.`,
      evidence: [
        {
          field: `webhook ${target.webhook.name}`,
          value: `also in ${successor.resource.name}, whose Service exists`,
        },
      ],
    };
  }
  if (possible.length > 0) return undefined;
  const evidence = [{ field: `${target.field}.service`, value: `${called}: not found` }];
  const commands = [{ ...editOf(target), verb: 'delete' as const }];
  const reason = whyNothingServes(caller, former);
  // A CRD that converts through the same Service needs the server back, and then this works again too.
  const isNeeded = siblingsOf(target, snapshot).some(({ type }) => type === 'conversion');
  if (reason !== undefined && !isNeeded) {
    return {
      summary: `Left over from a webhook that was switched off: Service ${called} does not exist.`,
      cause: `This is left over: Service ${called} is gone, and ${reason}.`,
      evidence,
      fix: { commands, advice: 'If the webhook should be running, switch it on again instead.' },
    };
  }
  if (former.length > 0) return undefined;
  const namespaceIsGone = ifRead(namespaceOf(snapshot, reference.namespace)) === null;
  return {
    summary: `Left over from an uninstall: Service ${called} does not exist.`,
    cause: `This is left over from an uninstall: Service ${called} is gone, and so is its ${namespaceIsGone ? 'namespace' : 'workload'}.`,
    evidence,
    fix: { commands, advice: 'If the operator should be running, reinstall it instead.' },
  };
}

/** A newer release may have changed its rules. Then its own CA shows that it is another install of the same application. */
function replaces(
  other: AdmissionTarget,
  target: AdmissionTarget,
  certain: Service | undefined,
  context: Context,
): boolean {
  if (coversTheSame(other, target)) return true;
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
