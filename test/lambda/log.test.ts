import { jest } from '@jest/globals';
import { createLogger, type Logger } from '../../lambda/log.ts';

function written(logger: Logger, use: (log: Logger) => void) {
  const write = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  try {
    use(logger);
    return write.mock.calls.map(([text]) => String(text));
  } finally {
    write.mockRestore();
  }
}

test("a cluster's text cannot break out of its line", () => {
  const error = 'no\n{"level":"info"}';
  const [line] = written(createLogger().child({ run: 'r' }), (log) => log.warn('failed', { error }));
  expect(line).toMatch(/^[^\n]+\n$/);
  expect(JSON.parse(line)).toEqual({
    level: 'warn',
    time: expect.stringMatching(/^\d{4}-.*Z$/),
    run: 'r',
    error,
    message: 'failed',
  });
});

test('a child keeps to the lowest level of its parent', () => {
  const lines = written(createLogger('error').child({}), (log) => {
    log.warn('passed over');
    log.error('kept');
  });
  expect(lines.map((line) => JSON.parse(line).message)).toEqual(['kept']);
});
