import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

// The SDK takes `request` from this import to find an EC2 instance's region, and hides the error if it is missing.
test("the command's bundle leaves import() of a Node module to Node", () => {
  const imported = readdirSync('dist/cli')
    .filter((file) => file.endsWith('.js'))
    .flatMap((file) => readFileSync(join('dist/cli', file), 'utf8').match(/(?<=import\(")[^"]+/g) ?? []);
  expect(imported).toContain('node:http');
  expect(imported.filter((path) => path.startsWith('./node_'))).toEqual([]);
});
