import { createServer } from 'node:https';
import type { Certificate } from '../certificates.ts';
import { jsonReply, replyWith } from '../host/http.ts';
import { listen } from '../host/network.ts';
import { verifyEksToken, type TokenAudience } from './eks-token.ts';

interface EksIdentity extends TokenAudience {
  /** Kubernetes groups by IAM role ARN. */
  accessEntries: Record<string, string[]>;
}

/** Answers the API server's TokenReviews. One API server may stand behind several EKS names. */
export async function startEksAuthenticator(address: string, { cert, key }: Certificate) {
  const identities = new Set<EksIdentity>();
  // A client sees only 401, so the reasons are kept for whoever debugs a test.
  const refusals: string[] = [];

  function review(token: string) {
    const reasons = new Set<string>();
    for (const identity of identities) {
      try {
        const { arn } = verifyEksToken(token, identity);
        const groups = identity.accessEntries[arn];
        if (groups) return { authenticated: true, user: { username: arn, groups } };
        reasons.add(`${identity.name} has no access entry for ${arn}`);
      } catch (error) {
        reasons.add(error.message);
      }
    }
    refusals.push([...reasons].join('; ') || 'the cluster is not registered with EKS');
    return { authenticated: false };
  }

  const answer = replyWith((_request, body) => {
    const { apiVersion, kind, spec } = JSON.parse(body.toString());
    return jsonReply({ apiVersion, kind, status: review(spec.token) });
  });
  const { port, close } = await listen(createServer({ cert, key }, answer), address);
  return { url: `https://${address}:${port}`, identities, refusals, stop: close };
}
