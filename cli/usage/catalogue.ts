import type { Config } from '../../lambda/config/config.ts';
import { catalogueWith, readProducts } from '../../lambda/products/load.ts';
import type { Catalogue } from '../../lambda/products/schema.ts';
import type { ProductOptions } from './options.ts';

/** `--products` wins over the configuration, so that a change to a file can be tried before it is committed. */
export function catalogueOf(options: ProductOptions, config?: Config): Catalogue {
  return catalogueWith(readProducts(options.products), catalogueWith(readProducts(config?.products ?? [])));
}
