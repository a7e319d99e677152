import { UnreadSource } from '../../model/snapshot/source.ts';
import { standardRoleCovers } from '../../products/rbac.ts';
import type { CrdSubject } from './crd-subject.ts';
import { notTested, type NotTested } from './rule.ts';

/** Most CRDs need a grant of their own. A refusal of one that the standard role covers makes the audit partial. */
export function unsurveyed({ crd, probe }: CrdSubject): NotTested {
  if (probe?.outcome === 'forbidden' && standardRoleCovers(crd)) {
    throw new UnreadSource({
      status: 'forbidden',
      request: `read ${crd.metadata.name}`,
      error: probe.failures[0]?.error ?? '',
    });
  }
  return notTested('its objects could not be read');
}
