import 'reflect-metadata';
import * as x509 from '@peculiar/x509';
import { KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';

const DAY_MS = 86_400_000;
const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

export interface Certificate {
  /** PEM. */
  cert: string;
  /** PEM. */
  key: string;
  subject: string;
  signingKey: webcrypto.CryptoKey;
}

interface CertificateOptions {
  commonName?: string;
  notBefore?: Date;
  notAfter?: Date;
}

interface LeafOptions extends CertificateOptions {
  /** Left out, the leaf signs itself. */
  issuer?: Certificate;
  /** DNS names and IP addresses. Left out, the leaf has only a common name. */
  sans?: string[];
  /** Kubernetes reads a client certificate's organization as its group. */
  organization?: string;
}

export const daysFromNow = (days: number) => new Date(Date.now() + days * DAY_MS);

/** The value of a `caBundle` field that trusts these certificates. */
export const caBundle = (...certificates: Certificate[]) =>
  Buffer.from(certificates.map(({ cert }) => cert).join('')).toString('base64');

export function createCa({ commonName = 'lab-ca', ...validity }: CertificateOptions = {}) {
  return issue({ commonName, ...validity }, [
    new x509.BasicConstraintsExtension(true, undefined, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.digitalSignature, true),
  ]);
}

export function createLeaf({ sans = [], ...options }: LeafOptions = {}) {
  const names = sans.map((value) => ({ type: isIP(value) ? ('ip' as const) : ('dns' as const), value }));
  return issue({ commonName: sans[0] ?? 'lab-leaf', ...options }, [
    new x509.BasicConstraintsExtension(false, undefined, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
    new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth, x509.ExtendedKeyUsage.clientAuth]),
    ...(names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names)] : []),
  ]);
}

async function issue(options: LeafOptions, extensions: x509.Extension[]): Promise<Certificate> {
  const { commonName, organization, issuer, notAfter = daysFromNow(365) } = options;
  const { notBefore = new Date(Math.min(Date.now(), notAfter.getTime()) - DAY_MS) } = options;
  const subject = organization ? `CN=${commonName}, O=${organization}` : `CN=${commonName}`;
  const { publicKey, privateKey } = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const certificate = await x509.X509CertificateGenerator.create(
    {
      subject,
      issuer: issuer?.subject ?? subject,
      notBefore,
      notAfter,
      publicKey,
      signingKey: issuer?.signingKey ?? privateKey,
      signingAlgorithm: ALGORITHM,
      extensions,
    },
    webcrypto,
  );
  return {
    cert: `${certificate.toString('pem').trimEnd()}\n`,
    key: KeyObject.from(privateKey).export({ type: 'sec1', format: 'pem' }).toString(),
    subject,
    signingKey: privateKey,
  };
}
