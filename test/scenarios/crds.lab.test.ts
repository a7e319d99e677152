import { crds } from './crds.ts';
import { backends } from './dangers-backends.ts';
import { testScenarios } from './harness/suite.ts';

describe('CRDs and backends in a real cluster', () => {
  testScenarios([...crds, ...backends], { controllers: true });
});
