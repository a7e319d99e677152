// Preloaded into a measured process. maxRSS would not do: a child inherits it from the benchmark that spawned it.
process.on('exit', () => {
  const status = process.getBuiltinModule('node:fs').readFileSync('/proc/self/status', 'utf8');
  const { user, system } = process.cpuUsage();
  process.stderr.write(`\ncpu ${user + system} peak ${/VmHWM:\s+(\d+) kB/.exec(status)[1]}`);
});
