import major from 'semver/functions/major.js';
import minor from 'semver/functions/minor.js';
import satisfies from 'semver/functions/satisfies.js';
import gtr from 'semver/ranges/gtr.js';
import type { Product } from './schema.ts';

/** The stops that a release has yet to reach, nearest first. */
export function stopsAhead({ stops }: Product, release: string): Product['stops'] {
  return stops.filter((stop) => !satisfies(release, stop.release) && !gtr(release, stop.release));
}

export function stopsSkipped(product: Product, from: string, to: string): Product['stops'] {
  return stopsAhead(product, from).filter((stop) => gtr(to, stop.release));
}

/** How many minor releases an upgrade covers at least. Only a stop can say where a major release ends. */
export function minorsCovered(from: string, to: string): number {
  if (major(to) === major(from)) return minor(to) - minor(from);
  return major(to) > major(from) ? minor(to) + 1 : 0;
}

/** Patch releases are taken to change nothing that a product file records. */
export function isNewerThanKnown({ newest }: Product, release: string): boolean {
  return newest !== undefined && gtr(release, `~${newest}`);
}
