import { testScenarios } from './harness/suite.ts';
import { leakLookalikes } from './leaks-lookalikes.ts';
import { leaks } from './leaks.ts';

describe('leaks of an operator that has no table', () => {
  testScenarios([...leaks, ...leakLookalikes], { controllers: true });
});
