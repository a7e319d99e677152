import type { Metadata } from '../../model/snapshot/metadata.ts';
import type { ServiceReference } from '../../model/snapshot/webhook.ts';
import { matchesAny } from '../../products/lookup.ts';
import type { Catalogue, Product } from '../../products/schema.ts';
import { configurationOf, productOf } from './install.ts';
import type { Target } from './target.ts';

/** A webhook or an APIService, with what the catalogue knows of the server that it calls. */
export interface Caller {
  metadata: Metadata;
  reference: ServiceReference;
  product: Product | undefined;
  component: Product['components'][number] | undefined;
}

export function webhookCaller(target: Target, reference: ServiceReference, catalogue: Catalogue): Caller {
  const product = productOf(target, catalogue);
  const listed = target.type === 'conversion' ? product?.conversion : configurationOf(target, catalogue);
  const component =
    product?.components.find(({ services }) => matchesAny(services, reference.name)) ??
    product?.components.find(({ name }) => name === listed?.component);
  return { metadata: target.metadata, reference, product, component };
}

export function apiServiceCaller(
  metadata: Metadata,
  reference: ServiceReference,
  catalogue: Catalogue,
): Caller {
  // Several add-ons can serve the same API, so the Service's name must agree.
  const serves = ({ apiServices, services }: Product['components'][number]): boolean =>
    apiServices.includes(metadata.name) && matchesAny(services, reference.name);
  const product = catalogue.find(({ components }) => components.some(serves));
  return { metadata, reference, product, component: product?.components.find(serves) };
}
