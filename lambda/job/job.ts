import type { Config } from '../config/config.ts';
import type { Stores } from '../drift/state.ts';
import type { Signer } from '../evidence/manifest.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { Logger } from '../log.ts';
import type { Publish, WhyUnreceived } from '../publish/message.ts';

export interface Stage extends Stores {
  config: Config;
  log: Logger;
}

export interface DiscoverJob extends Stage {
  fleet: Pick<Fleet, 'discover'>;
}

export interface AuditJob extends Stage {
  fleet: Pick<Fleet, 'collect'>;
}

export interface ReportJob extends Stage {
  publish: Publish;
  whyUnreceived?: WhyUnreceived;
  signer?: Signer;
  /** Takes one line of CloudWatch's embedded metric format. */
  emitMetrics: (line: string) => void;
}

/** Lambda, `run` and the demo differ only in what they put here. */
export type Job = DiscoverJob & AuditJob & ReportJob;
