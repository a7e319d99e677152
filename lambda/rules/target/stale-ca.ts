import type { Context } from '../rule.ts';
import { isValidAt, parseBundle, trustOverlaps } from './ca-bundle.ts';
import { siblingsOf, type Target } from './target.ts';
import { hasOnlyFailed, passedProbe, testimonyOf } from './testimony.ts';

export interface StaleCa {
  /** A target on the same Service whose CA is the one to trust. */
  sibling: Target;
  /** True when calls show it. Otherwise the CA is only the older of the two. */
  isProven: boolean;
}

/** A Service serves one certificate, so of two siblings whose CAs have nothing in common, one is wrong. */
export function siblingsWithAnotherCa(target: Target, { snapshot }: Context): Target[] {
  const others = siblingsOf(target, snapshot).filter(
    ({ clientConfig }) => clientConfig.caBundle !== target.clientConfig.caBundle,
  );
  const own = others.length > 0 ? parseBundle(target.clientConfig.caBundle) : [];
  return others.filter(({ clientConfig }) => {
    const theirs = parseBundle(clientConfig.caBundle);
    return own.length > 0 && theirs.length > 0 && !trustOverlaps(own, theirs);
  });
}

export function staleCaOf(target: Target, context: Context): StaleCa | undefined {
  const siblings = siblingsWithAnotherCa(target, context).map((sibling) => ({
    sibling,
    theirs: testimonyOf(sibling, context),
  }));
  if (siblings.length === 0) return undefined;
  const own = testimonyOf(target, context);
  if (passedProbe(own)) return undefined;

  const proof = siblings.find(
    ({ theirs }) =>
      passedProbe(theirs) ||
      (hasOnlyFailed(own) && !hasOnlyFailed(theirs)) ||
      (theirs.state === 'working' && own.state !== 'working'),
  );
  if (proof) return { sibling: proof.sibling, isProven: true };
  // Age decides only where the calls do not speak against the sibling.
  const candidates = siblings.filter(
    ({ theirs }) => theirs.state === own.state || (own.state !== 'working' && !hasOnlyFailed(theirs)),
  );
  const newer = candidates.find(({ sibling }) => isNewer(sibling, target, context.now));
  return newer && { sibling: newer.sibling, isProven: hasOnlyFailed(own) };
}

function isNewer(a: Target, b: Target, now: Date): boolean {
  const start = ({ clientConfig }: Target): number =>
    Math.max(
      ...parseBundle(clientConfig.caBundle)
        .filter((ca) => isValidAt(ca, now))
        .map(({ notBefore }) => notBefore.getTime()),
    );
  return start(a) > start(b);
}
