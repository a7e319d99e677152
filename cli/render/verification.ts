import type { Verification } from '../../lambda/evidence/verify/result.ts';
import { counted, oneLine } from '../../lambda/text.ts';

export function renderVerification(result: Verification): string {
  const { store, runs, from, problems, notes } = result;
  const span = runs.oldest === null ? '' : `, ${runs.oldest} to ${runs.newest ?? ''}`;
  const lines = [
    `Checked ${counted(runs.count, 'run')} in ${store}${span}.`,
    ...(from === null ? [] : [`Runs before ${from} were not checked.`]),
    signatureLine(result),
    ...bundleLines(result),
    ...notes.flatMap(({ kind, detail, keys }) => [
      `Note: ${detail}`,
      // A day's expiry can be thousands of files. The JSON has them all.
      ...(kind === 'expired' ? [] : keys.map((key) => `- ${key}`)),
    ]),
    ...problems.map(({ kind, key, detail }) => `${kind.toUpperCase()} ${key}: ${detail}`),
    verdictLine(result),
  ];
  // Names come from the store, and one with a line break could forge a verdict.
  return lines.map(oneLine).join('\n');
}

function bundleLines({ bundle }: Verification): string[] {
  if (!bundle) return [];
  const { period, digest, keyFingerprint } = bundle;
  return [
    ...(keyFingerprint === null ? [] : [`Key fingerprint: ${keyFingerprint}`]),
    `Period: ${period.from} to ${period.to}`,
    `Digest: ${digest}`,
  ];
}

function signatureLine({
  signatures: { trustedKey, signedRuns, validRuns },
  runs,
  anchor,
}: Verification): string {
  if (anchor === 'bundle' && runs.count === 0) return 'Signatures were not checked.';
  if (trustedKey !== null) return `Signatures: ${validRuns} of ${runs.count} valid under ${trustedKey}.`;
  return signedRuns > 0
    ? `Signatures were not checked: pass --public-key${anchor === 'bundle' ? '' : ', or --config with signingKeyArn'}.`
    : 'Signatures were not checked: there are none. Whoever can write to the store could have rewritten all of it.';
}

function verdictLine({ verdict, problems }: Verification): string {
  return {
    intact: 'The evidence is intact.',
    'signatures-not-checked': 'The hashes and the chain are intact, but who wrote them is not proven.',
    tampered: `The evidence is NOT intact: ${counted(problems.length, 'problem')}.`,
  }[verdict];
}
