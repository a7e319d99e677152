import type { Config } from '../config/config.ts';
import { fleetAccess } from './access.ts';
import { eksCollection } from './collect-member.ts';
import { eksDiscovery } from './discover.ts';
import type { Fleet } from './fleet.ts';

/** Both halves, for one process. Each deployed function loads only its own. */
export function eksFleet(config: Config, homeRegion: string | undefined): Fleet {
  const access = fleetAccess(config, homeRegion);
  return { ...eksDiscovery(access), ...eksCollection(access) };
}
