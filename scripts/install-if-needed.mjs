import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// npm writes this file last, so an interrupted install is done again.
if (!existsSync('node_modules/.package-lock.json')) {
  console.error('Installing dependencies with npm ci...');
  execSync('npm ci --include=dev --loglevel=error', { stdio: ['ignore', 2, 2] });
}
