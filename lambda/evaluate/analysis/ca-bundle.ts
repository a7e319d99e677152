import { X509Certificate } from 'node:crypto';
import { memoize } from '../../memoize.ts';
import type { Evidence } from '../../model/finding.ts';
import type { Target } from './target.ts';

export interface TrustedCertificate {
  x509: X509Certificate;
  notBefore: Date;
  notAfter: Date;
}

/** Many rules ask about each bundle, and parsing a certificate is the slowest thing that they do. */
const parsed = new Map<string, TrustedCertificate[]>();
const MOST_REMEMBERED = 512;

export function parseBundle(bundle: string | null | undefined): TrustedCertificate[] {
  const base64 = bundle ?? '';
  const certificates = parsed.get(base64) ?? certificatesIn(base64);
  if (parsed.size >= MOST_REMEMBERED) parsed.clear();
  parsed.set(base64, certificates);
  return certificates;
}

/** As Go reads a bundle: every certificate that parses is trusted, and the other blocks are skipped. */
function certificatesIn(base64: string): TrustedCertificate[] {
  const pem = Buffer.from(base64, 'base64').toString('latin1');
  const blocks =
    pem.match(/^-----BEGIN CERTIFICATE-----[ \t\r]*\n[^-]*^-----END CERTIFICATE-----[ \t\r]*$/gm) ?? [];
  return blocks.flatMap((block) => {
    try {
      const x509 = new X509Certificate(Buffer.from(block.replace(/-----[A-Z ]+-----/g, ''), 'base64'));
      return [{ x509, notBefore: new Date(x509.validFrom), notAfter: new Date(x509.validTo) }];
    } catch {
      return [];
    }
  });
}

export function isValidAt({ notBefore, notAfter }: TrustedCertificate, now: Date): boolean {
  return notBefore <= now && now <= notAfter;
}

/** Whether one serving certificate could satisfy both bundles: they share a key, or one signed the other. */
export function trustOverlaps(ours: TrustedCertificate[], theirs: TrustedCertificate[]): boolean {
  return ours.some((a) =>
    theirs.some((b) => a.x509.publicKey.equals(b.x509.publicKey) || isSignedBy(a, b) || isSignedBy(b, a)),
  );
}

const signatureChecks = memoize(({ x509 }: TrustedCertificate) =>
  memoize((signer: TrustedCertificate) => x509.verify(signer.x509.publicKey)),
);

export function isSignedBy(certificate: TrustedCertificate, signer: TrustedCertificate): boolean {
  return signatureChecks(certificate)(signer);
}

export function bundleEvidence(
  target: Pick<Target, 'field'>,
  certificates: TrustedCertificate[],
): Evidence[] {
  return certificates.map(({ x509: { subject }, notBefore, notAfter }) => ({
    field: `${target.field}.caBundle`,
    // Node gives no subject at all for a certificate that has an empty one.
    value: `${subject ? subject.replaceAll('\n', ', ') : 'no subject'}: valid from ${notBefore.toISOString()} to ${notAfter.toISOString()}`,
  }));
}

/** What is called, as in "Service karpenter/karpenter". */
export function calleeOf({ clientConfig: { service, url } }: Pick<Target, 'clientConfig'>): string {
  return service ? `Service ${service.namespace}/${service.name}` : (url ?? '');
}

export function hasEmptyBundle({ clientConfig: { caBundle, caToCome } }: Target): boolean {
  return (caBundle ?? '') === '' && caToCome !== true;
}
