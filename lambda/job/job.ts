import type { Config } from '../config/config.ts';
import type { Store } from '../evidence/store.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { Logger } from '../log.ts';
import type { Publish } from '../publish/message.ts';

/** All that the three stages touch. Lambda, `run` and the demo differ only in what they put here. */
export interface Job {
  config: Config;
  store: Store;
  fleet: Fleet;
  publish: Publish;
  /** Takes one line of CloudWatch's embedded metric format. */
  emitMetrics: (line: string) => void;
  log: Logger;
}
