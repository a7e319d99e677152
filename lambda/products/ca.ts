import type { Metadata } from '../model/snapshot/metadata.ts';
import type { Catalogue, Product } from './schema.ts';

export interface Injection {
  product: Product;
  /** The annotation, and its value. */
  key: string;
  from: string;
}

/** The add-on that an object's annotation asks for a CA, and where that CA is to come from. */
export function injectionOf(catalogue: Catalogue, { annotations }: Metadata): Injection | undefined {
  return catalogue.flatMap((product) =>
    (product.ca?.injectsFor ?? []).flatMap((key) => {
      const from = annotations[key];
      return from === undefined ? [] : { product, key, from };
    }),
  )[0];
}
