import { UnreadSource } from '../../model/snapshot/source.ts';
import { knownCrds } from '../../products/lookup.ts';
import type { Catalogue } from '../../products/schema.ts';
import type { CrdSubject } from './crd-subject.ts';
import { notTested, type NotTested } from './rule.ts';

/** Most CRDs need a grant of their own. A refusal of one that every deployed role covers makes the audit partial. */
export function unsurveyed({ crd, probe }: CrdSubject, catalogue: Catalogue): NotTested {
  if (
    probe?.outcome === 'forbidden' &&
    knownCrds(catalogue, crd.metadata.name).some(({ grantRequired }) => grantRequired)
  ) {
    throw new UnreadSource({
      status: 'forbidden',
      request: `read ${crd.metadata.name}`,
      error: probe.failures[0]?.error ?? '',
    });
  }
  return notTested('its objects could not be read');
}
