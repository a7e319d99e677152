const shared = {
  roots: ['<rootDir>/test'],
  extensionsToTreatAsEsm: ['.ts'],
  setupFiles: ['<rootDir>/test/environment.ts'],
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          parser: { syntax: 'typescript' },
          target: 'es2023',
          experimental: { keepImportAttributes: true },
        },
      },
    ],
  },
};

// scripts/test.mjs names the suites whose programs are missing.
const skippedSuites = JSON.parse(process.env.LAB_SKIPPED_SUITES ?? '[]');
const escapeRegExp = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

export default {
  // Lab suites spend much of their time waiting, so there are more workers than a small machine has cores.
  maxWorkers: 3,
  projects: [
    {
      ...shared,
      displayName: 'unit',
      testMatch: ['**/*.test.ts'],
      testPathIgnorePatterns: ['\\.(lab|browser)\\.test\\.ts$'],
    },
    {
      ...shared,
      displayName: 'browser',
      testMatch: ['**/*.browser.test.ts'],
      testPathIgnorePatterns: skippedSuites.map(escapeRegExp),
    },
    {
      ...shared,
      displayName: 'lab',
      testMatch: ['**/*.lab.test.ts'],
      testPathIgnorePatterns: skippedSuites.map(escapeRegExp),
      setupFilesAfterEnv: ['<rootDir>/test/lab/timeout.ts'],
    },
  ],
};
