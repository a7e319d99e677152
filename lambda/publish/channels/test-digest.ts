import { inWords, oneLine } from '../../text.ts';
import type { Channel } from './channel.ts';

export const testDigest: Channel['testMessage'] = (
  { name, alertAt, accounts, tags, rules, namespaces, products },
  run,
) => {
  const pairs = Object.entries(tags ?? {}).map(([key, value]) => `${key}=${[value].flat().join('|')}`);
  const scope = [
    accounts && `in account ${inWords(accounts, 10)}`,
    pairs.length > 0 && `tagged ${inWords(pairs, 10)}`,
  ];
  const filters = Object.entries({ rules, namespaces, products }).flatMap(([key, list]) =>
    list ? oneLine(`It takes only these ${key}: ${inWords(list, 10)}.`) : [],
  );
  const lines = [
    `This is a test of route ${name}, sent at ${run.startedAt}. It needs no action.`,
    oneLine(
      `The route is notified of findings that are ${alertAt} or worse, on every cluster ${scope.filter(Boolean).join(' ')}`,
    ) + '.',
    ...filters,
  ];
  const subject = `[${run.fleet}] Test of route ${name}`;
  return { id: `${run.runId}/${name}`, route: name, kind: 'digest', subject, body: lines.join('\n') };
};
