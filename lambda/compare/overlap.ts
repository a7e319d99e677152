import * as z from 'zod';
import type { Ledger } from '../model/ledger.ts';
import type { Superseded } from '../model/superseded.ts';

/** When a listing or a reading began and ended, by the hub's clock. */
export const spanSchema = z.object({ from: z.iso.datetime(), to: z.iso.datetime() });

export type Span = z.infer<typeof spanSchema>;

/** When a run looked. Runs can overlap, so their ids do not say whose view is the newer. */
export interface Timing {
  listing?: Span;
  /** By cluster id. */
  readings?: ReadonlyMap<string, Span | undefined>;
}

export function supersededIn({ listing, readings }: Timing, ledger: Ledger): Superseded {
  const known = new Map(ledger.clusters.map((cluster) => [cluster.id, cluster]));
  const isListingOld = mayPredate(listing, ledger.listedAt);
  const clusters = [...(readings ?? [])].flatMap(([id, reading]) => {
    const cluster = known.get(id);
    // One that the newer listing lacks has left the fleet, and must not be brought back.
    return (cluster ? mayPredate(reading, cluster.readAt) : isListingOld) ? id : [];
  });
  return { listing: isListingOld, clusters };
}

/** Of two looks that were under way together either may have seen the later state, so the committed one stands. */
function mayPredate(span: Span | undefined, committedEnd: string | undefined): boolean {
  return span !== undefined && committedEnd !== undefined && Date.parse(span.from) < Date.parse(committedEnd);
}
