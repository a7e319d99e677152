import type { Fault } from '../target-rule.ts';

/** With no `fix`, the cure is to delete the configuration. */
export type Leak = Omit<Fault, 'fix'> & Partial<Pick<Fault, 'fix'>>;
