#!/usr/bin/env node
import { CommanderError } from 'commander';
import { allowDistantEndpoints } from '../lambda/connections.ts';
import { codeOf, InputError, messageOf } from '../lambda/errors.ts';
import { printable } from '../lambda/text.ts';
import { TOOL_NAME } from '../lambda/version.ts';
import { createProgram } from './program.ts';
import { EXIT } from './usage/exit-codes.ts';

allowDistantEndpoints();

// A reader such as `head` may close the pipe before all is written.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE') throw error;
  });
}

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.clean : EXIT.wrongInput;
  } else {
    process.stderr.write(`${TOOL_NAME}: ${printable(messageOf(error))}\n`);
    process.exitCode = error instanceof InputError ? EXIT.wrongInput : EXIT.failed;
  }
}
