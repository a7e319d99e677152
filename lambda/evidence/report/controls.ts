import type { Control, Integrity } from './model.ts';

const [SOC2, NIST, ISO] = ['SOC 2', 'NIST 800-53 r5', 'ISO 27001:2022'];

export const CONTROLS_CAVEAT =
  'This report is evidence for these controls, as far as webhooks and stored versions go. Whether a control is met is for your auditor to judge.';

/** Ids alone, since the standards' texts are their publishers'. */
export function controlsOf({ verdict, signatures }: Integrity): Control[] {
  const isProven = verdict === 'intact' && signatures === 'valid';
  return [
    ...servedBy('Scheduled checks and their findings', ['CC7.1', 'CC7.2'], ['CA-7', 'SI-4'], ['A.8.16']),
    ...servedBy('Configuration changes', ['CC8.1'], ['CM-3'], ['A.8.9', 'A.8.32']),
    ...(isProven ? servedBy('The signed chain of runs', [], ['AU-9'], ['A.8.15']) : []),
  ];
}

function servedBy(evidence: string, soc2: string[], nist: string[], iso: string[]): Control[] {
  const under = (framework: string, ids: string[]): Control[] =>
    ids.map((id) => ({ framework, id, evidence }));
  return [...under(SOC2, soc2), ...under(NIST, nist), ...under(ISO, iso)];
}
