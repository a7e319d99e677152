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

/** The catalogue of a collector. A newer hub's products may have keys that it does not know, and it uses the rest. */
export function requestedCatalogue(products: unknown[] = []): Catalogue {
  return withReceived(
    products.map(withKnownKeys),
    "update this collector to the hub's release, since it cannot read the products",
  );
}

function withKnownKeys(product: unknown): unknown {
  const copy = structuredClone(product);
  for (const issue of productSchema.safeParse(copy).error?.issues ?? []) {
    if (issue.code !== 'unrecognized_keys') continue;
    const holder = issue.path.reduce(
      (value: unknown, key): unknown => (isObject(value) ? Reflect.get(value, key) : undefined),
      copy,
    );
    if (isObject(holder)) for (const key of issue.keys) Reflect.deleteProperty(holder, key);
  }
  return copy;
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

function withReceived(products: unknown, source: string): Catalogue {
  return catalogueWith(validate(z.array(productSchema), products, source));
}
