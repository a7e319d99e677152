import { readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '../errors.ts';
import { fileError, MIB, readTextFile } from '../input/text-file.ts';
import { validate } from '../input/validate.ts';
import { parseYaml } from '../input/yaml.ts';
import { productSchema, type Catalogue, type Product } from './schema.ts';

/** The build checks the shipped files and defines these, so that no bundle parses them at its start. */
declare const IS_BUNDLED: true | undefined;
declare const SHIPPED_PRODUCTS: Catalogue;
let shipped: Catalogue | undefined;

export function shippedProducts(): Catalogue {
  return (shipped ??=
    typeof IS_BUNDLED === 'undefined'
      ? readProducts([fileURLToPath(new URL('catalogue', import.meta.url))])
      : SHIPPED_PRODUCTS);
}

/** Each path is a product file, or a folder of them. */
export function readProducts(paths: readonly string[]): Product[] {
  const fileOf = new Map<string, string>();
  // A file may be named twice, as when its folder is named too.
  const files = new Map(paths.flatMap(filesAt).map((file) => [resolve(file), file]));
  return [...files.values()].map((file) => {
    const product = validate(productSchema, parseYaml(readTextFile(file, MIB), file), file);
    const other = fileOf.get(keyOf(product));
    if (other) throw new InputError(`${file}: name: ${other} describes ${product.name} too`);
    fileOf.set(keyOf(product), file);
    return product;
  });
}

/** The shipped products and the user's own, which come first and replace those of the same name. */
export function catalogueWith(own: readonly Product[], known = shippedProducts()): Catalogue {
  const replaced = new Set(own.map(keyOf));
  return [...own, ...known.filter((product) => !replaced.has(keyOf(product)))];
}

/** Those that a bundle does not already hold. */
export function ownProducts(catalogue: Catalogue): Product[] {
  return catalogue.filter((product) => !shippedProducts().includes(product));
}

function keyOf({ name }: Product): string {
  return name.toLowerCase();
}

function filesAt(path: string): string[] {
  try {
    if (!statSync(path).isDirectory()) return [path];
    const names = readdirSync(path).filter((name) => /^[^.].*\.(ya?ml|json)$/i.test(name));
    if (names.length === 0) throw new Error('the folder has no .yaml, .yml or .json file');
    return names.sort().map((name) => join(path, name));
  } catch (error) {
    throw fileError(path, error);
  }
}
