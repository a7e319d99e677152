import { storageVersion } from '../../snapshot/crd.ts';
import { unique } from '../../lists.ts';
import { inWords } from '../../text.ts';
import type { CrdSubject } from '../crd-subject.ts';
import { notTested, type Rule } from '../rule.ts';
import { sh } from '../shell.ts';

export const managedFieldsStale: Rule<CrdSubject> = {
  id: 'stored-managed-fields-stale',
  title: 'managedFields name a removed version',
  severity: 'medium',
  description:
    'Rewriting an object does not touch its managedFields. If an entry names a version that the CRD has dropped, server-side apply ' +
    'fails on that object. The first 500 objects are read, of CRDs that use conversion or whose storedVersions was trimmed.',

  check({ crd, probe }) {
    if (!probe) return undefined;
    if (!probe.survey) return notTested('its objects could not be read');
    const { removedVersions } = probe.survey;
    if (removedVersions.length === 0) return undefined;

    const versions = inWords(removedVersions.map(({ version }) => version));
    const clear = (object: string): string => {
      const [name = '', namespace] = object.split('/').reverse();
      const patch = sh`kubectl patch ${`${crd.metadata.name}/${name}`} --type=merge -p ${'{"metadata":{"managedFields":[{}]}}'}`;
      return namespace === undefined ? patch : `${patch} ${sh`-n ${namespace}`}`;
    };
    return {
      severity: 'medium',
      summary: `The managedFields of some ${crd.spec.names.kind} objects name ${versions}.`,
      cause: `${versions} was removed from the CRD, but the objects' managedFields still name it.`,
      impact:
        'Server-side apply fails on these objects with "request to convert CR to an invalid group/version".',
      evidence: removedVersions.map(({ version, objects }) => ({
        field: `objects with managedFields at ${version}`,
        value: objects.join(', '),
      })),
      fix: {
        commands: unique(removedVersions.flatMap(({ objects }) => objects)).map(clear),
        advice:
          'This clears the record of who owns which field; the next apply takes them again. Audit again, as only the first objects are named.',
        verify: 'eks-webhook-auditor audit',
        lasting: `Apply every object as ${storageVersion(crd)} before a release removes the old version.`,
      },
    };
  },
};
