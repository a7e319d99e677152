import { jest } from '@jest/globals';

// Generous, so that a busy machine fails no test. Jest ignores `testTimeout` in a project's configuration.
jest.setTimeout(300_000);
