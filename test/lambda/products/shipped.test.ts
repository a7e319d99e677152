import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readProducts } from '../../../lambda/products/load.ts';

const FOLDER = 'lambda/products/catalogue';

/** The product and each mapping at its top level. What is nested deeper shares its parent's source. */
function factsOf(product) {
  const parts = Object.entries(product).flatMap(([key, value]) =>
    Array.isArray(value) ? value.map((item, index) => [`${key}[${index}]`, item]) : [[key, value]],
  );
  return [[product.name, product], ...parts.filter(([, value]) => typeof value === 'object')];
}

describe('the shipped product files', () => {
  it.each(readdirSync(FOLDER))('%s is valid, names its newest release and cites each fact', (file) => {
    const [product] = readProducts([join(FOLDER, file)]);

    expect(product.newest).toBeDefined();
    const uncited = factsOf(product).filter(([, fact]) => !/^https:\/\/\S+$/.test(fact.source ?? ''));
    expect(uncited.map(([key]) => key)).toEqual([]);
  });
});
