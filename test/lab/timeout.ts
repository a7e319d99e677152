import { jest } from '@jest/globals';

// Jest ignores `testTimeout` in a project's configuration.
jest.setTimeout(300_000);
