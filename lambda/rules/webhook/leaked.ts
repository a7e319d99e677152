import lt from 'semver/functions/lt.js';
import satisfies from 'semver/functions/satisfies.js';
import type { Metadata } from '../../snapshot/metadata.ts';
import { ifRead, need } from '../../snapshot/source.ts';
import { keepItDeleted, whyNotPruned } from '../installer.ts';
import { installEvidence, installOf } from '../operator/install.ts';
import { operatorOfConfiguration } from '../operator/operators.ts';
import { chartRelease, labelledRelease } from '../release.ts';
import type { Context } from '../rule.ts';
import { deleteCommand } from '../target/commands.ts';
import { consequenceOf } from '../target/consequence.ts';
import { intendedService } from '../target/intended-service.ts';
import { routeOf } from '../target/route.ts';
import { siblingsWithAnotherCa, staleCaOf } from '../target/stale-ca.ts';
import type { Fault, TargetRule } from '../target/target-rule.ts';
import {
  backendOf,
  fullName,
  namesakesOf,
  siblingsOf,
  type AdmissionTarget,
  type Target,
} from '../target/target.ts';
import { hasOnlyFailed, passedProbe, testimonyOf } from '../target/testimony.ts';

type Leak = Omit<Fault, 'fix'> & Partial<Pick<Fault, 'fix'>>;

export const leaked: TargetRule = {
  id: 'leaked',
  title: 'The configuration has outlived its release',
  severity: 'as for a broken target; low when only its labels are old',
  description:
    'The running release of a known operator does not ship this configuration; or its Service and workload are gone; or its ' +
    'release labels or CA disagree with the workload and with its siblings on the same Service. The finding says who installed ' +
    'it and why it was not pruned. Where the Service has only moved, `webhook-service-missing` says where to point it instead.',

  check(target, context) {
    if (target.type === 'conversion' || passedProbe(testimonyOf(target, context))) return undefined;
    const leak = notShipped(target, context) ?? backendGone(target, context) ?? outOfStep(target, context);
    if (!leak) return undefined;
    return {
      ...leak,
      cause: `${leak.cause} ${whyNotPruned(target.metadata)}`,
      fix: {
        lasting: keepItDeleted(target.metadata),
        ...(leak.fix ?? { commands: [deleteCommand(target.resource)] }),
      },
    };
  },
};

function notShipped(target: AdmissionTarget, { snapshot }: Context): Leak | undefined {
  const known = operatorOfConfiguration(target.metadata.name);
  const install = known && installOf(known.operator, snapshot, target);
  if (!known || !install) return undefined;
  const isShipped = satisfies(install.release, known.shipped);
  const route = routeOf(target, snapshot);
  const isSwitchedOff =
    install.webhooksOff ||
    (route !== undefined &&
      !route.port &&
      !route.service.spec.ports.some(({ name }) => name.includes('webhook')));
  if (isShipped && !isSwitchedOff) return undefined;
  // The chart that is installed does ship it, so it is the image that is wrong.
  const chart = labelledRelease(install.workload.metadata);
  if (!isShipped && chart !== undefined && satisfies(chart, known.shipped)) return undefined;

  const { name, leakAlsoBlocks } = install.operator;
  const from = labelledRelease(target.metadata) ?? chartRelease(target.metadata)?.version;
  const origin = from === undefined ? `an earlier ${name} release` : `${name} ${from}`;
  const alsoBlocked = leakAlsoBlocks.find(({ running }) => satisfies(install.release, running));
  return {
    summary: `Left over from ${origin}; ${install.release} is running.`,
    cause: `This is left over from ${origin}: the running ${install.release} ${isShipped ? 'has its webhooks switched off' : 'neither ships nor serves it'}.`,
    impact: [consequenceOf(target).impact, alsoBlocked?.impact].filter(Boolean).join(' '),
    evidence: [installEvidence(install), { field: 'shipped in releases', value: known.shipped }],
  };
}

function backendGone(target: AdmissionTarget, { snapshot }: Context): Leak | undefined {
  const reference = target.clientConfig.service;
  // Deleting the configuration would take its other webhooks with it.
  const allAreGone = target.configuration.webhooks.every(
    ({ clientConfig: { service } }) => service && need(backendOf(snapshot, service).service) === null,
  );
  if (!reference || !allAreGone) return undefined;
  const called = fullName(reference);

  const successor = namesakesOf(target, snapshot).find(
    (other) => routeOf(other, snapshot) && coversTheSame(other, target),
  );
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
  const backend = backendOf(snapshot, reference);
  need(backend.lookalikes);
  if (intendedService(target, reference, snapshot).possible.length > 0 || need(backend.workloads).length > 0)
    return undefined;
  const namespaceIsGone =
    ifRead(snapshot.namespaces.find(({ name }) => name === reference.namespace)?.namespace) === null;
  return {
    summary: `Left over from an uninstall: Service ${called} does not exist.`,
    cause: `This is left over from an uninstall: Service ${called} is gone, and so is its ${namespaceIsGone ? 'namespace' : 'workload'}.`,
    evidence: [],
    fix: {
      commands: [deleteCommand(target.resource)],
      advice: 'If the operator should be running, reinstall it instead.',
    },
  };
}

function outOfStep(target: AdmissionTarget, context: Context): Leak | undefined {
  const route = routeOf(target, context.snapshot);
  if (!route) return undefined;
  const siblings = siblingsOf(target, context.snapshot);
  const stale = staleCaOf(target, context);
  const labels =
    ifRead(route.backend.workloads)?.map((workload) => olderLabels(target.metadata, workload.metadata)) ?? [];
  const [older] = labels.every(Boolean) ? labels : [];

  if (!older) {
    const successor = stale?.isProven
      ? siblingsWithAnotherCa(target, context).find((sibling) => coversTheSame(sibling, target))
      : undefined;
    return (
      successor && {
        summary: `Replaced by ${successor.resource.name}, and left with an old CA.`,
        cause: `This is left over from an earlier release: it trusts an old CA for Service ${route.name}, and ${successor.resource.name} has taken its place.`,
        evidence: [],
      }
    );
  }
  const testimony = testimonyOf(target, context);
  const hasOldCa = siblingsWithAnotherCa(target, context).some(({ metadata }) =>
    olderLabels(target.metadata, metadata),
  );
  const isBroken = hasOldCa || !route.port || hasOnlyFailed(testimony);
  // With no newer sibling, an old label may only mean that the configuration is applied apart from the chart.
  const hasNewerSibling = siblings.some(({ metadata }) => olderLabels(target.metadata, metadata));
  if (!isBroken && (!hasNewerSibling || testimony.state === 'working')) return undefined;
  return {
    summary: `Left over from ${older.own}; ${older.current} is running.`,
    cause: `This is left over from release ${older.own}${hasOldCa ? ', with its old CA' : ''}: Service ${route.name} is now served by ${older.current}.`,
    evidence: [{ field: `label ${older.label}`, value: `${older.own}; the workload has ${older.current}` }],
    ...(!isBroken && {
      severity: 'low',
      impact: 'No call is known to have failed, but the running release may no longer serve its path.',
      fix: { advice: `If ${older.current} does not ship it: ${deleteCommand(target.resource)}` },
    }),
  };
}

function olderLabels(
  own: Metadata,
  current: Metadata,
): { label: string; own: string; current: string } | undefined {
  const [ownChart, currentChart] = [chartRelease(own), chartRelease(current)];
  const isSameChart = ownChart !== undefined && ownChart.chart === currentChart?.chart;
  if (ownChart && currentChart && !isSameChart) return undefined;
  const candidates = [
    { label: 'app.kubernetes.io/version', own: labelledRelease(own), current: labelledRelease(current) },
    {
      label: 'helm.sh/chart',
      own: isSameChart ? ownChart.version : undefined,
      current: currentChart?.version,
    },
  ];
  for (const { label, own: was, current: is } of candidates) {
    if (was !== undefined && is !== undefined && lt(was, is)) return { label, own: was, current: is };
  }
  return undefined;
}

/** Whether `successor` intercepts all that `target` does, so that deleting `target` loses no protection. */
function coversTheSame(successor: Target, target: AdmissionTarget): boolean {
  if (successor.type !== target.type) return false;
  const intercepted = ({ configuration }: AdmissionTarget): string[] =>
    configuration.webhooks.flatMap(({ rules, namespaceSelector, objectSelector }) =>
      rules.flatMap(({ apiGroups, resources }) =>
        apiGroups.flatMap((group) =>
          resources.map((resource) => JSON.stringify([group, resource, namespaceSelector, objectSelector])),
        ),
      ),
    );
  const covered = new Set(intercepted(successor));
  return intercepted(target).every((scope) => covered.has(scope));
}
