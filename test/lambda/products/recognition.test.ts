import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { workloadSchema } from '../../../lambda/model/snapshot/backend.ts';
import { shippedProducts } from '../../../lambda/products/load.ts';
import { knownConfiguration, knownCrds } from '../../../lambda/products/lookup.ts';
import { recognise } from '../../../lambda/products/recognise.ts';

const { workloads, configurations, crds } = parse(
  readFileSync('test/lambda/products/recognition.yaml', 'utf8'),
);
const catalogue = shippedProducts();

/** Each product is asked alone, so that the order of the files cannot hide a second claim. */
function claimants(claims) {
  return catalogue.filter((product) => claims([product])).map(({ name }) => name);
}

describe('what the shipped catalogue recognises', () => {
  it.each(workloads)('a workload that runs $image', ({ image, labels, product, component, release }) => {
    const workload = workloadSchema.parse({
      kind: 'Deployment',
      metadata: { name: 'renamed', namespace: 'tools', labels },
      spec: { template: { spec: { containers: [{ name: 'main', image: `mirror.example:5000/${image}` }] } } },
    });

    expect(claimants((alone) => recognise(alone, workload))).toEqual(product ? [product] : []);
    const found = recognise(catalogue, workload);
    expect({ component: found?.component, release: found?.release }).toEqual({ component, release });
  });

  it.each(configurations)('the configuration $name', ({ name, webhook, product }) => {
    const configuration = { metadata: { name }, webhooks: webhook ? [{ name: webhook }] : [] };

    expect(claimants((alone) => knownConfiguration(alone, configuration))).toEqual(product ? [product] : []);
  });

  it.each(crds)('the CRD $name', ({ name, product }) => {
    expect(claimants((alone) => knownCrds(alone, name).length > 0)).toEqual(product ? [product] : []);
  });
});
