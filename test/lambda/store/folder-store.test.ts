import { folderStore } from '../../../lambda/store/folder-store.ts';
import { scratchFolder } from '../../cli/scratch-folder.ts';
import { storeContract } from './store-contract.ts';

const { path } = scratchFolder();

storeContract(() => folderStore(path));

test('of writers that race, exactly one wins, and nothing else is left behind', async () => {
  const store = folderStore(path);
  let version: string | undefined;
  for (const round of ['create', 'replace']) {
    const bodies = [1, 2, 3, 4].map((writer) => `${round} ${writer}`);
    const results = await Promise.all(bodies.map((body) => store.put('race/key', body, version)));
    const stored = await store.get('race/key');
    expect(bodies.filter((_, index) => results[index])).toEqual([stored?.body.toString()]);
    version = stored?.version;
  }
  expect(await store.list('race/')).toEqual(['key']);
});
