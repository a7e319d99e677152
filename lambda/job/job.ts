import type { Config } from '../config/config.ts';
import type { Stores } from '../drift/state.ts';
import type { Signer } from '../evidence/manifest.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { Logger } from '../log.ts';
import type { Publish } from '../publish/message.ts';

interface Stage extends Stores {
  config: Config;
  log: Logger;
}

/** What the discover and audit stages touch. */
export interface FleetJob extends Stage {
  fleet: Fleet;
}

export interface ReportJob extends Stage {
  publish: Publish;
  signer?: Signer;
  /** Takes one line of CloudWatch's embedded metric format. */
  emitMetrics: (line: string) => void;
}

/** Lambda, `run` and the demo differ only in what they put here. */
export type Job = FleetJob & ReportJob;
