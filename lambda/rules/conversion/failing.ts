import { needsConversion, servedVersions } from '../../snapshot/crd.ts';
import { unique } from '../../lists.ts';
import { inWords } from '../../text.ts';
import { notTested } from '../rule.ts';
import { diagnose } from '../target/diagnose.ts';
import type { TargetRule } from '../target/target-rule.ts';

export const conversionFailing: TargetRule = {
  id: 'failing',
  title: 'The API server cannot convert objects',
  severity: 'critical',
  description:
    'The auditor reads one object by name in every served version, which makes the API server call the webhook, ' +
    'and reports the error that comes back. With no object to read, or no grant to read it, the CRD is not tested.',

  check(target, { snapshot }) {
    if (target.type !== 'conversion' || !needsConversion(target.crd)) return undefined;
    const { crd, probe } = target;
    switch (probe?.outcome) {
      case 'broken':
        return {
          summary: `Reading ${crd.spec.names.kind} at ${inWords(unique(probe.failures.map(({ version }) => version)))} fails.`,
          evidence: probe.failures.map(({ request, version, error }) => ({
            field: `${request} ${probe.object ?? crd.spec.names.plural} at ${version}`,
            value: error,
          })),
          ...diagnose(
            target,
            probe.failures.map(({ error }) => error),
            snapshot,
          ),
        };
      case 'passed':
        return servedVersions(crd).length > 1
          ? undefined
          : notTested('one served version, so a read need not convert');
      case 'no-objects':
        return notTested('no object to read');
      case 'forbidden':
        return notTested('no grant to read its objects');
      default:
        return notTested(`the probe gave no answer: ${probe?.failures[0]?.error ?? 'no version is served'}`);
    }
  },
};
