type Defer = (step: () => unknown) => void;

/** Builds something whose `stop` undoes the deferred steps, last first. A build that fails is undone at once. */
export async function withTeardown<T>(build: (defer: Defer) => Promise<T>) {
  const steps: (() => unknown)[] = [];
  async function stop() {
    const step = steps.pop();
    if (!step) return;
    try {
      await step();
    } finally {
      await stop();
    }
  }
  try {
    return { ...(await build((step) => steps.push(step))), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
