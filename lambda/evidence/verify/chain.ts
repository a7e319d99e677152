import { pMapIterable } from 'p-map';
import { InputError } from '../../errors.ts';
import type { FileEntry, Link, Manifest } from '../../model/manifest.ts';
import { NewerFormat } from '../../store/store.ts';
import { numberedKey } from '../layout.ts';
import type { Observations } from './result.ts';
import type { ManifestFile, RunFolder } from './run-folder.ts';

const FOLDERS_AHEAD = 8;

export interface PlacedRun extends RunFolder {
  isCommitted: boolean;
  /** The manifest that counts, if it can be read. */
  manifest?: Manifest & { file: FileEntry; isChanged: boolean };
  /** The manifest that the chain leads to, if it leads to one. */
  link?: FileEntry;
}

/** Where the walk stands: what the runs seen so far say of the next committed one. */
export type Position =
  | { at: 'link'; link: Link }
  /** The chain's first run has been passed, or none was committed. */
  | { at: 'start'; key: string }
  | { at: 'no-state' }
  | { at: 'broken' };

/**
 * Reads the runs, given oldest first, from the newest back. Says of each whether it was committed, and with which
 * manifest. A linked run that is wholly gone comes with no keys.
 */
export async function* walkChain(
  start: Position,
  runIds: string[],
  read: (runId: string) => Promise<RunFolder>,
  seen: Observations,
  from = '',
): AsyncGenerator<PlacedRun> {
  const chain = new Chain(start, seen);
  const wanted = runIds.filter((runId) => runId >= from).reverse();
  for await (const folder of pMapIterable(wanted, read, { concurrency: FOLDERS_AHEAD })) {
    if (folder.keys.size === 0) continue;
    yield* chain.missRunsAfter(folder.runId);
    yield chain.place(folder);
  }
  yield* chain.missRunsAfter(from);
}

class Chain {
  #position: Position;
  /** Links of manifests off the chain. A run links only to a committed one, so each is proof of a commit. */
  readonly #sideLinks = new Map<string, Link>();
  readonly #seen: Observations;

  constructor(position: Position, seen: Observations) {
    this.#position = position;
    this.#seen = seen;
  }

  place(folder: RunFolder): PlacedRun {
    const position = this.#position;
    const sideLink = this.#sideLinks.get(folder.runId);
    this.#sideLinks.delete(folder.runId);
    const [last] = folder.manifests;

    if (position.at === 'link') {
      if (position.link.runId === folder.runId) return this.#follow(folder, position.link);
      return this.#placeAside(folder, sideLink);
    }
    if (position.at === 'start') {
      if (!last || linksOf(folder).length === 0) return this.#placeBeforeStart(folder, position.key);
      const detail = `the chain starts afresh here, although ${last.key} continues an older one`;
      this.#seen.problems.push({ kind: 'restarted', key: position.key, detail });
    }
    if (position.at === 'no-state' && last?.content instanceof NewerFormat) throw last.content;
    const resumeAt = sideLink ?? last;
    if (resumeAt) return this.#follow(folder, resumeAt);
    if (position.at === 'broken') {
      const detail = 'it was removed, or the run never finished; the link that would say is lost';
      this.#seen.losses.push({ runId: folder.runId, key: numberedKey(folder.runId, 'manifest', 1), detail });
    }
    return { ...folder, isCommitted: position.at === 'broken' };
  }

  /** Gives up on the linked runs after this one, whose folders the walk has not met. */
  *missRunsAfter(runId: string): Generator<PlacedRun> {
    if (this.#position.at === 'link' && this.#position.link.runId > runId) {
      this.#sideLinks.set(this.#position.link.runId, this.#position.link);
      this.#position = { at: 'broken' };
    }
    for (const link of this.#sideLinks.values()) {
      if (link.runId <= runId) continue;
      const detail = 'the whole run is gone, and those just before it may be too';
      this.#seen.losses.push({ runId: link.runId, key: link.key, detail });
      this.#sideLinks.delete(link.runId);
      yield { runId: link.runId, keys: new Set(), manifests: [], isCommitted: true, link };
    }
  }

  #follow(folder: RunFolder, link: FileEntry): PlacedRun {
    const manifest = this.#open(folder, link);
    // A changed manifest could lead past any number of runs, so its link is not taken.
    if (!manifest || manifest.isChanged) this.#position = { at: 'broken' };
    else if (manifest.previous) this.#position = { at: 'link', link: manifest.previous };
    else this.#position = { at: 'start', key: link.key };
    return { ...folder, isCommitted: true, manifest, link };
  }

  #placeAside(folder: RunFolder, proof: Link | undefined): PlacedRun {
    for (const link of linksOf(folder)) this.#sideLinks.set(link.runId, link);
    if (proof) {
      const detail = 'a later manifest shows that this run was committed, but the chain leaves it out';
      this.#seen.problems.push({ kind: 'cut-off', key: proof.key, detail });
      return { ...folder, isCommitted: true, manifest: this.#open(folder, proof), link: proof };
    }
    const [last] = folder.manifests;
    return { ...folder, isCommitted: false, manifest: last && this.#read(last, false) };
  }

  #placeBeforeStart(folder: RunFolder, startKey: string): PlacedRun {
    if (folder.manifests.length > 0) {
      const detail = `The chain starts afresh after run ${folder.runId}, which began a chain too. A first run that failed to commit leaves this, and so does a restart.`;
      this.#seen.notes.push({ kind: 'fresh-start', detail, keys: [startKey] });
    }
    return this.#placeAside(folder, undefined);
  }

  #open({ runId, manifests }: RunFolder, { key, sha256 }: FileEntry): PlacedRun['manifest'] {
    const file = manifests.find((candidate) => candidate.key === key);
    if (!file) {
      this.#seen.losses.push({ runId, key, detail: "without it the run's files cannot be checked" });
      return undefined;
    }
    const isChanged = file.sha256 !== sha256;
    if (isChanged)
      this.#seen.problems.push({ kind: 'changed', key, detail: 'its hash is not the one in the link to it' });
    else if (file.content instanceof NewerFormat && this.#position.at === 'link') throw file.content;
    return this.#read(file, isChanged);
  }

  #read({ content, ...file }: ManifestFile, isChanged: boolean): PlacedRun['manifest'] {
    if (!(content instanceof InputError)) return { ...content, file, isChanged };
    this.#seen.problems.push({ kind: 'invalid', key: file.key, detail: content.message });
    return undefined;
  }
}

function linksOf({ manifests }: RunFolder): Link[] {
  return manifests.flatMap(({ content }) => (content instanceof InputError ? [] : (content.previous ?? [])));
}
