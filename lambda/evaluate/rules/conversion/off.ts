import type { Resource, Severity } from '../../../model/finding.ts';
import {
  conversionWebhook,
  servedVersions,
  staleVersions,
  storageVersion,
  type Crd,
} from '../../../model/snapshot/crd.ts';
import type { Snapshot } from '../../../model/snapshot/snapshot.ts';
import { ifRead } from '../../../model/snapshot/source.ts';
import { knownCrds, productOfCrd } from '../../../products/lookup.ts';
import { inWords } from '../../../text.ts';
import type { CrdSubject } from '../../analysis/crd-subject.ts';
import { installOf, versionUsed, type Known } from '../../analysis/install.ts';
import type { Rule } from '../../analysis/rule.ts';

/** Stock add-ons retire a few fields without conversion. Losing a quarter of them is another schema. */
const UNRELATED_SHARE = 0.25;

export const conversionOff: Rule<CrdSubject> = {
  id: 'conversion-off',
  kind: 'weakened',
  preflight: { atLeast: whenSwitchedOff },
  title: 'Conversion is off while the versions differ',
  severity:
    'high when a version known to need conversion is stored or used by the controller; medium when it is only served, a type differs or a quarter of the fields are lost; otherwise low',
  description:
    'With strategy None the API server only relabels an object, so fields that the storage version lacks are dropped without ' +
    'an error. Versions that only add fields pass.',

  check({ crd }, context) {
    if (crd.spec.conversion.strategy !== 'None') return undefined;
    const storage = storageVersion(crd);
    const inUse = new Set([...servedVersions(crd), ...crd.status.storedVersions]);
    const others = crd.spec.versions.filter(({ name }) => name !== storage && inUse.has(name));
    const incompatible = knownCrds(context.catalogue, crd.metadata.name).flatMap((each) => each.incompatible);
    const known = others.filter(({ name }) => incompatible.includes(name) && incompatible.includes(storage));
    const differing = known.length > 0 ? known : others.filter(({ drift }) => drift);
    if (differing.length === 0) return undefined;

    const isUnrelated = differing.some(
      ({ drift }) => drift && (drift.retyped || drift.share >= UNRELATED_SHARE),
    );
    const isRelied = known.some(
      ({ name }) => crd.status.storedVersions.includes(name) || name === controllerVersion(crd, context),
    );
    const versions = inWords(differing.map(({ name }) => name));
    return {
      severity: isRelied ? 'high' : known.length > 0 || isUnrelated ? 'medium' : 'low',
      summary: `Conversion is off, but ${versions} differs from ${storage}.`,
      cause: `Conversion is switched off while ${versions} is still served or stored beside ${storage}, and their schemas differ.`,
      impact: `Fields of ${versions} that ${storage} lacks are dropped without an error.`,
      evidence: [
        { field: 'spec.conversion.strategy', value: 'None' },
        ...differing.flatMap(({ name, drift }) =>
          drift
            ? { field: `fields of ${name} that ${storage} cannot hold`, value: drift.fields.join(', ') }
            : [],
        ),
      ],
      fix: {
        advice: `If the operator has a conversion webhook, switch it on again (webhook.enabled=true, also for the CRDs). Otherwise move all manifests to ${storage}.`,
        verify: 'eks-webhook-auditor audit',
        lasting: `Keep conversion on until storedVersions is ["${storage}"] and ${versions} is no longer served.`,
      },
    };
  },
};

/** Switching conversion off is worse than having done without it. */
function whenSwitchedOff({ name }: Resource, before: Snapshot, after: Snapshot): Severity | undefined {
  const [was, is] = [before, after].map(({ crds }) =>
    ifRead(crds)?.find(({ metadata }) => metadata.name === name),
  );
  if (!was || !is || !conversionWebhook(was)) return undefined;
  return staleVersions(is).length > 0 ? 'high' : 'medium';
}

function controllerVersion({ metadata }: Crd, known: Known): string | undefined {
  const product = productOfCrd(known.catalogue, metadata.name);
  const install = product && known.snapshot.controllers.status === 'read' && installOf(product, known);
  return install ? versionUsed(install, metadata.name) : undefined;
}
