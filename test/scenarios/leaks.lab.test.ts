import { testScenarios } from './harness/suite.ts';
import { leakLookalikes } from './leaks-lookalikes.ts';
import { leaks } from './leaks.ts';
import { lostServices } from './lost-services.ts';

describe('leaks and lost Services', () => {
  testScenarios([...leaks, ...leakLookalikes, ...lostServices], { controllers: true });
});
