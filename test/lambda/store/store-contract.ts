import { putOnce, type Store } from '../../../lambda/store/store.ts';

/** What the job relies on in either kind of store. */
export function storeContract(open: () => Store) {
  const textAt = async (key: string) => (await open().get(key))?.body.toString();

  test('a write with no version only creates', async () => {
    expect(await open().put('created', 'first')).toEqual(expect.any(String));
    expect(await open().put('created', 'second')).toBeUndefined();
    expect((await putOnce(open(), 'created', Buffer.from('third'))).toString()).toBe('first');
  });

  test('a write with a version replaces only that version', async () => {
    const first = await open().put('swapped', 'first');
    expect((await open().get('swapped'))?.version).toBe(first);
    const second = await open().put('swapped', 'second', first);
    expect(await open().put('swapped', 'stale', first)).toBeUndefined();
    expect(await textAt('swapped')).toBe('second');

    await open().remove('swapped');
    expect(await open().put('swapped', 'late', second)).toBeUndefined();
    expect(await textAt('swapped')).toBeUndefined();
  });

  test('a listing has the names directly under a folder', async () => {
    for (const key of ['tree/b', 'tree/a/deep', 'treetop']) await open().put(key, 'x');
    expect(await open().list('tree/')).toEqual(['a/', 'b']);
    expect(await open().list('absent/')).toEqual([]);
  });
}
