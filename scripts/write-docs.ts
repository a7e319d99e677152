import { writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { eventJsonSchema } from '../lambda/publish/channels/events/events.ts';
import { ruleDocs } from './rule-docs.ts';

const EVENT_SCHEMA = 'docs/event.schema.json';

writeFileSync('docs/rules.md', ruleDocs());
writeFileSync(
  EVENT_SCHEMA,
  await format(JSON.stringify(eventJsonSchema()), {
    ...(await resolveConfig(EVENT_SCHEMA)),
    filepath: EVENT_SCHEMA,
  }),
);
