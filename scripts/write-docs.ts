import { writeFileSync } from 'node:fs';
import { ruleDocs } from './rule-docs.ts';

writeFileSync('docs/rules.md', ruleDocs());
