import { readFileSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';

const validate = addFormats(new Ajv2020()).compile(
  JSON.parse(readFileSync('docs/event.schema.json', 'utf8')),
);

/** What a consumer that uses the published schema would object to. */
export const schemaErrors = (event: unknown) => (validate(event) ? [] : validate.errors);
