import type { Channel } from '../channel.ts';
import { importsOf, testImport } from './asff.ts';

export const securityHub: Channel = {
  // The most that BatchImportFindings takes.
  batchSize: 100,
  events: importsOf,
  async send(_product, messages, { homeRegion }) {
    await (await import('./import.ts')).importFindings(messages, homeRegion);
  },
  testMessage: testImport,
  caveat: {
    outcome: 'accepted',
    text: "Security Hub's test finding is archived, so it shows only among archived findings.",
  },
};
