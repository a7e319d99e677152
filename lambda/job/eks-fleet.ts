import type { Config } from '../config/config.ts';
import { fleetAccess } from '../discover/access.ts';
import { eksDiscovery } from '../discover/discover.ts';
import type { Fleet } from '../model/fleet.ts';
import { eksCollection } from './collect-member.ts';

/** Both halves, for one process. Each deployed function loads only its own. */
export function eksFleet(config: Config, homeRegion: string | undefined): Fleet {
  const access = fleetAccess(config, homeRegion);
  return { ...eksDiscovery(access), ...eksCollection(access) };
}
