import { fullName } from '../../../model/snapshot/metadata.ts';
import { ifRead, need } from '../../../model/snapshot/source.ts';
import { inWords } from '../../../text.ts';
import { copyCaBundle, deleteCommand, patchService } from '../../analysis/commands.ts';
import { formerWorkloads } from '../../analysis/former-workloads.ts';
import { installWithoutConversion, productOf } from '../../analysis/install.ts';
import { intendedService, pointedAt } from '../../analysis/intended-service.ts';
import { siblingsOf } from '../../analysis/siblings.ts';
import { siblingsWithAnotherCa } from '../../analysis/stale-ca.ts';
import type { TargetRule } from '../../analysis/target-rule.ts';
import { backendOf, namespaceOf, type Target } from '../../analysis/target.ts';

export const serviceMissing: TargetRule = {
  id: 'service-missing',
  kind: 'dangling',
  answers: ['service-not-found'],
  preflight: { hasVariants: true },
  title: 'The Service does not exist',
  description:
    'The Service that is called, or its whole namespace, is not there. The finding says where the intended ' +
    'Service is when one has the same name in another namespace, or the same application label under another name.',

  check(target, context) {
    const { snapshot } = context;
    const reference = target.clientConfig.service;
    if (!reference || need(backendOf(snapshot, reference).service)) return undefined;
    // No Service would do, which `conversion-not-served` explains.
    if (snapshot.controllers.status === 'read' && installWithoutConversion(target, context)) return undefined;

    const called = fullName(reference);
    const namespaceIsGone = ifRead(namespaceOf(snapshot, reference.namespace)) === null;
    const seen = {
      summary: `Service ${called} does not exist.`,
      evidence: [
        { field: `${target.field}.service`, value: `${called}:${reference.port}` },
        {
          field: namespaceIsGone ? `Namespace ${reference.namespace}` : `Service ${called}`,
          value: 'not found',
        },
      ],
    };

    const { certain, possible } = intendedService(target, reference, context);
    if (certain) {
      const { name, namespace = '' } = certain.metadata;
      const where =
        name === reference.name ? `is in namespace ${namespace}` : `is really ${namespace}/${name}`;
      // Another install has another CA, so the new address alone would only change the error.
      const moved = pointedAt(target, reference, certain);
      const others = siblingsWithAnotherCa(moved, context);
      const [source] = others.length === siblingsOf(moved, snapshot).length ? others : [];
      return {
        ...seen,
        cause: `Calls go to ${called}, but that Service ${where}.`,
        fix: {
          commands: [
            patchService(target, { namespace, name }),
            ...(source ? [copyCaBundle(source, target)] : []),
          ],
          lasting:
            target.type === 'conversion'
              ? productOf(target, context.catalogue)?.conversion?.wrongTarget
              : undefined,
        },
      };
    }

    const missing = namespaceIsGone
      ? `there is no namespace ${reference.namespace}`
      : 'there is no such Service';
    const [running] = formerWorkloads(
      target,
      reference,
      ifRead(backendOf(snapshot, reference).workloads) ?? [],
    );
    const restore = running
      ? `${running.kind} ${running.metadata.name} still runs, so recreate its Service`
      : 'Reinstall the operator that serves it';
    const others = inWords(possible.map(({ metadata }) => fullName(metadata)));
    return {
      ...seen,
      cause: `Calls go to ${called}, but ${missing}.${others && ` It may have been meant for ${others}.`}`,
      fix: {
        advice: `${others ? 'Point it at the right Service' : restore}. ${ifRemoved(target)}`,
      },
    };
  },
};

function ifRemoved(target: Target): string {
  return target.type === 'conversion'
    ? 'Do not delete the CRD to get rid of the error: that deletes every object of its kind.'
    : `If the operator was removed on purpose: ${deleteCommand(target.resource)}`;
}
