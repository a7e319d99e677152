import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { DEPLOYED } from '../config/deployed.ts';
import { validate } from '../input/validate.ts';
import { catalogueWith } from './load.ts';
import { productSchema, type Catalogue } from './schema.ts';

/** The catalogue of a hub's function, to which the stack hands the user's own products in a layer. */
export function deployedCatalogue(env: NodeJS.ProcessEnv = process.env): Catalogue {
  const file = env[DEPLOYED.productsFile];
  return file === undefined ? catalogueWith([]) : withReceived(JSON.parse(readFileSync(file, 'utf8')), file);
}

/** The catalogue of a collector. The hub has checked its products, so only a difference of release can fail here. */
export function requestedCatalogue(products: unknown[] = []): Catalogue {
  return withReceived(
    products,
    "update this collector to the hub's release, since it cannot read the products",
  );
}

function withReceived(products: unknown, source: string): Catalogue {
  return catalogueWith(validate(z.array(productSchema), products, source));
}
