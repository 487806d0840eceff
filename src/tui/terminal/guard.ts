const FATAL = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

/** Calls `restore` however the process ends, and `suspend` when it is told to stop. Returns a function that undoes this. */
export function guardTerminal(restore: () => void, suspend: () => void): () => void {
  const onFatal = (signal: NodeJS.Signals): void => {
    release();
    restore();
    // Listening took the signal's effect away. Where nobody else listens, give it back.
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  };
  const release = (): void => {
    process.off("exit", restore).off("SIGTSTP", suspend);
    for (const signal of FATAL) process.off(signal, onFatal);
  };
  // Node emits "exit" before it prints an uncaught error, so the error lands on the restored screen.
  process.prependListener("exit", restore).on("SIGTSTP", suspend);
  for (const signal of FATAL) process.prependListener(signal, onFatal);
  return release;
}
