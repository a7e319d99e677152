/** A sign that the evidence is not as it was written. */
export interface Problem {
  kind: 'changed' | 'missing' | 'unlisted' | 'invalid' | 'signature' | 'cut-off' | 'restarted';
  key: string;
  detail: string;
}

/** Something that an honest store can show too. */
export interface Note {
  kind: 'no-state' | 'uncommitted' | 'expired' | 'fresh-start' | 'run-warning' | 'no-digest' | 'open-ended';
  detail: string;
  keys: string[];
}

/** A file that is gone. Only the whole chain can say whether it expired. */
export interface Loss {
  runId: string;
  key: string;
  detail: string;
}

/** What the checks add to as they go. */
export interface Observations {
  problems: Problem[];
  notes: Note[];
  losses: Loss[];
}

export const noObservations = (): Observations => ({ problems: [], notes: [], losses: [] });

export interface Verification {
  schemaVersion: 1;
  store: string;
  verdict: 'intact' | 'tampered' | 'signatures-not-checked';
  /** What says which run is the latest. */
  anchor: 'state' | 'newest-manifest' | 'bundle';
  from: string | null;
  runs: { count: number; oldest: string | null; newest: string | null };
  signatures: { trustedKey: string | null; signedRuns: number; validRuns: number };
  problems: Problem[];
  notes: Note[];
  /** For a bundle that could be opened. */
  bundle?: { period: { from: string; to: string }; digest: string; keyFingerprint: string | null };
}
