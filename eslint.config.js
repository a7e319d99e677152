import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

const outsideLambda = {
  group: ['**/cli/**', '**/infra/**'],
  message: 'lambda/ is the core: cli/ and infra/ import it, never the reverse.',
};

const inputOutput = {
  regex: '^(node:(?!crypto$)|@aws-|@kubernetes/)|/(cluster|fleet|publish|evidence|job)/',
  message: 'Rules are pure functions of a snapshot and a clock.',
};

export default defineConfig(
  globalIgnores(['dist', 'cdk.out', 'coverage']),
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['{lambda,cli,infra}/**/*.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/consistent-type-assertions': ['error', { assertionStyle: 'never' }],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      'no-console': 'error',
      eqeqeq: 'error',
    },
  },
  { files: ['lambda/**'], rules: { 'no-restricted-imports': ['error', { patterns: [outsideLambda] }] } },
  {
    files: ['lambda/evaluate/rules/**', 'lambda/model/snapshot/**'],
    rules: { 'no-restricted-imports': ['error', { patterns: [outsideLambda, inputOutput] }] },
  },
  {
    files: ['{test,scripts}/**/*.ts'],
    extends: [tseslint.configs.recommended],
    languageOptions: { globals: globals.jest },
  },
);
