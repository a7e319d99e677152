import type { Config } from '../config/config.ts';
import type { Logger } from '../log.ts';
import type { Fleet } from '../model/fleet.ts';
import type { Signer } from '../model/manifest.ts';
import type { Publish, WhyUnreceived } from '../model/message.ts';
import type { Hub } from '../model/silence.ts';
import type { Catalogue } from '../products/schema.ts';
import type { Stores } from '../store/store.ts';

export interface Stage extends Stores {
  config: Config;
  catalogue: Catalogue;
  log: Logger;
}

export interface DiscoverJob extends Stage {
  fleet: Pick<Fleet, 'discover'>;
}

export interface AuditJob extends Stage {
  fleet: Pick<Fleet, 'collect' | 'readLog'>;
}

export interface ReportJob extends Stage {
  publish: Publish;
  whyUnreceived?: WhyUnreceived;
  signer?: Signer;
  /** How the commands in an alert name this auditor. The default is by its store. */
  hub?: Hub;
  /** Takes one line of CloudWatch's embedded metric format. */
  emitMetrics: (line: string) => void;
}

/** Lambda, `run` and the demo differ only in what they put here. */
export type Job = DiscoverJob & AuditJob & ReportJob;
