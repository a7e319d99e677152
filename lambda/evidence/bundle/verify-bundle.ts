import { InputError } from '../../errors.ts';
import { sha256 } from '../../sha256.ts';
import { NewerFormat, parseStored, type Store } from '../../store/store.ts';
import { filedAt, isRunId, RUNS_FOLDER } from '../layout.ts';
import type { Note, Problem, Verification } from '../verify/result.ts';
import { keysUnder, orDamage } from '../verify/run-folder.ts';
import { fingerprintOf, type TrustedKey } from '../verify/trusted-key.ts';
import { verifyStore } from '../verify/verify-store.ts';
import { BUNDLE_KEY, bundleSchema, parseSums, SUMS_KEY, type Bundle } from './format.ts';

interface Trust {
  trustedKey?: TrustedKey;
  /** As the sender gave it, apart from the bundle. */
  digest?: string;
}

/** The chain and the signatures vouch for the runs, and the digest for all the rest. */
export async function verifyBundle(store: Store, { trustedKey, digest }: Trust): Promise<Verification> {
  const present = new Set(await keysUnder(store, ''));
  if (!present.has(BUNDLE_KEY) && !present.has(SUMS_KEY))
    throw new InputError(`${store.locate('')} is not a bundle: it has no ${BUNDLE_KEY}`);
  const problems: Problem[] = [];

  async function read<Value>(key: string, parse: (body: Buffer) => Value): Promise<Value | undefined> {
    const body = present.has(key) ? (await store.get(key))?.body : undefined;
    const value = body && orDamage(() => parse(body));
    if (value instanceof NewerFormat) throw value;
    if (!body) problems.push({ kind: 'missing', key, detail: 'it was in the bundle' });
    else if (value instanceof InputError) problems.push({ kind: 'invalid', key, detail: value.message });
    else return value;
    return undefined;
  }

  const sums = await read(SUMS_KEY, (body) => ({ files: parseSums(body), digest: sha256(body) }));
  const bundle = await read(BUNDLE_KEY, (body) => parseStored(body, bundleSchema, BUNDLE_KEY));
  if (!sums || !bundle) return unopened(store, problems);
  if (digest !== undefined && digest !== sums.digest)
    problems.push({ kind: 'changed', key: SUMS_KEY, detail: 'its hash is not the digest that was given' });
  for (const { key, sha256: recorded } of sums.files)
    if (((await read(key, sha256)) ?? recorded) !== recorded)
      problems.push({ kind: 'changed', key, detail: `its hash is not the one in ${SUMS_KEY}` });

  const from = Date.parse(bundle.period.from);
  const chain = await verifyStore(
    { store, stateStore: store },
    {
      now: new Date(),
      trustedKey,
      head: bundle.head,
      period: { from, to: Infinity },
      expired: new Set(bundle.expired),
    },
  );
  const listed = new Set([SUMS_KEY, ...sums.files.map(({ key }) => key)]);
  const uncommitted = new Set(chain.notes.flatMap(({ kind, keys }) => (kind === 'uncommitted' ? keys : [])));
  for (const key of present)
    if (!listed.has(key) && (uncommitted.has(key) || isBeyondChain(key, from)))
      problems.push({ kind: 'unlisted', key, detail: 'it was not in the bundle' });

  problems.push(...chain.problems);
  return {
    ...chain,
    verdict: problems.length > 0 ? 'tampered' : chain.verdict,
    anchor: 'bundle',
    problems,
    notes: [...limitsOf(bundle, digest), ...chain.notes],
    bundle: {
      period: bundle.period,
      digest: sums.digest,
      keyFingerprint: trustedKey ? fingerprintOf(trustedKey) : null,
    },
  };
}

/** Whether the walk along the chain never looks at it. */
function isBeyondChain(key: string, from: number): boolean {
  const [, runId = ''] = key.split('/');
  return !key.startsWith(RUNS_FOLDER) || (isRunId(runId) && filedAt(runId) < from);
}

function limitsOf({ head, period }: Bundle, digest: string | undefined): Note[] {
  const notes: Note[] = [];
  if (digest === undefined) {
    const detail =
      'The reports and the period are not signed, and no --digest was given. Compare the digest with the one that the sender gave you.';
    notes.push({ kind: 'no-digest', detail, keys: [] });
  }
  if (filedAt(head.runId) <= Date.parse(period.to)) {
    const detail = `The bundle has no run from after its period, so no signature shows that ${head.runId} was the period's last.`;
    notes.push({ kind: 'open-ended', detail, keys: [] });
  }
  return notes;
}

function unopened(store: Store, problems: Problem[]): Verification {
  return {
    schemaVersion: 1,
    store: store.locate(''),
    verdict: 'tampered',
    anchor: 'bundle',
    from: null,
    runs: { count: 0, oldest: null, newest: null },
    signatures: { trustedKey: null, signedRuns: 0, validRuns: 0 },
    problems,
    notes: [],
  };
}
