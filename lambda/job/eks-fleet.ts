import type { Config } from '../config/config.ts';
import { fleetAccess } from '../discover/access.ts';
import { eksDiscovery } from '../discover/discover.ts';
import type { Fleet } from '../model/fleet.ts';
import type { Catalogue } from '../products/schema.ts';
import { eksCollection } from './collect-member.ts';

/** Both halves, for one process. Each deployed function loads only its own. */
export function eksFleet(config: Config, catalogue: Catalogue, homeRegion: string | undefined): Fleet {
  const access = fleetAccess(config, homeRegion);
  return { ...eksDiscovery(access), ...eksCollection(access, catalogue) };
}
