import { matchesGlob } from '../glob.ts';
import { memoize } from '../memoize.ts';
import type { WebhookConfiguration } from '../model/snapshot/webhook.ts';
import type { Catalogue, Product } from './schema.ts';

export type KnownCrd = Product['crds'][number] & { product: Product };
export type KnownConfiguration = Product['configurations'][number] & { product: Product };

const crdsSeenBy = memoize<Catalogue, Map<string, KnownCrd[]>>(() => new Map());

/** Every entry that names a CRD, since a pattern and a full name may each add facts. */
export function knownCrds(catalogue: Catalogue, name: string): KnownCrd[] {
  const seen = crdsSeenBy(catalogue);
  const known =
    seen.get(name) ??
    catalogue.flatMap((product) =>
      product.crds.filter((crd) => matchesAny(crd.name, name)).map((crd) => ({ ...crd, product })),
    );
  seen.set(name, known);
  return known;
}

export function productOfCrd(catalogue: Catalogue, name: string): Product | undefined {
  return knownCrds(catalogue, name)[0]?.product;
}

export function knownConfiguration(
  catalogue: Catalogue,
  { metadata, webhooks }: WebhookConfiguration,
): KnownConfiguration | undefined {
  for (const product of catalogue) {
    const known = product.configurations.find(
      (each) =>
        matchesGlob(each.name, metadata.name) &&
        (each.webhooks.length === 0 || webhooks.some(({ name }) => matchesAny(each.webhooks, name))),
    );
    if (known) return { ...known, product };
  }
  return undefined;
}

export function matchesAny(patterns: readonly string[], name: string): boolean {
  return patterns.some((pattern) => matchesGlob(pattern, name));
}
