import type { LogErrorKind } from './call-errors.ts';

export type Harm = 'harmless' | 'fault' | 'unknown';

/** What a message names. A conversion error gives the group and kind, and not the CRD's own name. */
interface Subject {
  webhook?: string;
  configuration?: string;
  crd?: string;
  groupKind?: string;
  /** An APIService's name, or its group where the message has no version. */
  apiService?: string;
}

export interface Classification extends Subject {
  kind: LogErrorKind;
  verdict: Harm;
  cause: string;
  nextStep: string;
}

/** A message of one add-on, from its product file. */
export interface AddOnLine extends Pick<Classification, 'verdict' | 'cause' | 'nextStep'> {
  contains: string[];
}
