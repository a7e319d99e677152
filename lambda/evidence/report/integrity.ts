import { InputError } from '../../errors.ts';
import type { Stores } from '../../store/store.ts';
import { counted } from '../../text.ts';
import type { Verification } from '../verify/result.ts';
import { verifyStore, type Checks } from '../verify/verify-store.ts';
import type { Integrity } from './model.ts';

export const NOT_VERIFIED: Integrity = {
  verdict: 'not-checked',
  signatures: 'not-checked',
  snapshots: 'not-checked',
  trustedKey: null,
  runs: 0,
  problems: [],
};

export async function checkIntegrity(stores: Stores, checks: Checks): Promise<Integrity> {
  const result = await verifyStore(stores, checks).catch((error: unknown) => {
    // As when all of the period has expired, which the report says in its own words.
    if (error instanceof InputError) return undefined;
    throw error;
  });
  if (!result) return NOT_VERIFIED;
  return {
    verdict: result.verdict,
    signatures: signaturesOf(result),
    snapshots: checks.skipSnapshots ? 'not-checked' : 'checked',
    trustedKey: result.signatures.trustedKey,
    runs: result.runs.count,
    problems: result.problems,
  };
}

function signaturesOf({ signatures, runs }: Verification): Integrity['signatures'] {
  if (runs.count === 0) return 'not-checked';
  if (signatures.trustedKey === null) return signatures.signedRuns > 0 ? 'not-checked' : 'none';
  return signatures.validRuns === runs.count ? 'valid' : 'not-all-valid';
}

/** The verdict first, then what it does not cover. */
export function integrityInWords(integrity: Integrity): string {
  const { verdict, signatures, snapshots, trustedKey, runs, problems } = integrity;
  if (verdict === 'not-checked') return 'The chain, the signatures and the snapshots were not checked.';
  return [
    verdict === 'tampered'
      ? `The evidence is NOT intact: ${counted(problems.length, 'problem')}.`
      : `The chain is intact for the ${counted(runs, 'run')} of this report.`,
    {
      valid: `The signatures are valid under ${trustedKey ?? ''}.`,
      'not-all-valid': `Not every run has a valid signature under ${trustedKey ?? ''}.`,
      none: 'No run is signed, so whoever can write to the store could have rewritten all of it.',
      'not-checked': 'The signatures were not checked, so who wrote the runs is not proven.',
    }[signatures],
    snapshots === 'checked' ? 'The snapshots were checked too.' : "The snapshots' contents were not checked.",
  ].join(' ');
}
