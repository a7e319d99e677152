import type { Evidence } from '../../../model/finding.ts';
import { sh } from '../../../model/shell.ts';
import { freshFailures, isRunning, seriesOf } from '../../../model/snapshot/counters.ts';
import { need } from '../../../model/snapshot/source.ts';
import type { CrdSubject } from '../../analysis/crd-subject.ts';
import { storedVersionsEvidence } from '../../analysis/migration.ts';
import type { Problem, Rule } from '../../analysis/rule.ts';
import { unsurveyed } from '../../analysis/unsurveyed.ts';

const STRANDED = /request to convert CR from an invalid group\/version: \S+\/(\w+)/;

export const objectsStranded: Rule<CrdSubject> = {
  id: 'stored-objects-stranded',
  kind: 'outage',
  answers: ['objects-stranded'],
  title: 'Objects are stored in a version that the CRD no longer has',
  severity: 'critical',
  description:
    "storedVersions was trimmed before the objects were rewritten, and the version was then removed. The API server's decode-error " +
    'counter points to the CRD, and a list confirms it. Without a grant to list, growth of that counter is the proof.',

  check(subject, { snapshot, catalogue }) {
    const { crd, probe } = subject;
    const problem = (version: string, evidence: Evidence): Problem => ({
      severity: 'critical',
      summary: `${crd.spec.names.kind} objects are stranded at ${version}.`,
      cause: `Objects are still stored as ${version}, which was removed from the CRD before they were rewritten.`,
      impact: `${crd.spec.names.kind} cannot be listed or watched. Its controller stalls, and namespace deletion can hang.`,
      evidence: [evidence, ...storedVersionsEvidence(crd)],
      fix: {
        advice: `Put ${version} back in spec.versions, with its schema and its conversion webhook. Rewrite every object, and only then remove it again.`,
        verify: sh`kubectl get ${crd.metadata.name} -A`,
        lasting: 'Never trim storedVersions before every object has been rewritten.',
      },
    });

    for (const { request, version, error } of probe?.failures ?? []) {
      const stranded = STRANDED.exec(error)?.[1];
      if (stranded !== undefined)
        return problem(stranded, { field: `${request} at ${version}`, value: error });
    }
    if (probe?.survey) return undefined;

    const readings = need(snapshot.counters).filter((reading, index) => index === 0 || isRunning(reading));
    const growthOf = (type: 'decode' | 'conversion'): number =>
      Math.max(
        0,
        ...readings.map((each) => freshFailures(each, seriesOf(each.series, type, crd.metadata.name))),
      );
    // A failed conversion is counted as a decode error too.
    if (growthOf('decode') > 1 && growthOf('conversion') === 0 && probe?.outcome !== 'broken') {
      return problem('a removed version', {
        field: 'apiserver_storage_decode_errors_total',
        value: `grew by ${growthOf('decode')}`,
      });
    }
    return probe ? unsurveyed(subject, catalogue) : undefined;
  },
};
