import { randomUUID } from 'node:crypto';
import { stringify } from 'yaml';
import { caBundle, createLeaf, type Certificate } from '../certificates.ts';

const GROUPS = { admin: 'system:masters', auditor: 'eks-webhook-auditor', nobody: 'no-rights' };

export type User = keyof typeof GROUPS;
export type Authentication = 'token' | 'certificate';

const base64 = (text: string) => Buffer.from(text).toString('base64');

export function createUsers(url: string, ca: Certificate) {
  const tokens = { admin: randomUUID(), auditor: randomUUID(), nobody: randomUUID() };

  async function credentials(user: User, authentication: Authentication) {
    if (authentication === 'token') return { token: tokens[user] };
    const { cert, key } = await createLeaf({ issuer: ca, commonName: user, organization: GROUPS[user] });
    return { 'client-certificate-data': base64(cert), 'client-key-data': base64(key) };
  }

  return {
    tokens,
    tokenFile: Object.entries(GROUPS)
      .map(([user, group]) => `${tokens[user]},${user},${user},${group}\n`)
      .join(''),
    kubeconfig: async (user: User, authentication: Authentication) =>
      kubeconfig(url, ca, await credentials(user, authentication)),
  };
}

export function kubeconfig(server: string, ca: Certificate, user: object) {
  return stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'lab',
    contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'lab' } }],
    clusters: [{ name: 'lab', cluster: { server, 'certificate-authority-data': caBundle(ca) } }],
    users: [{ name: 'lab', user }],
  });
}
