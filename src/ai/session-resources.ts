export type SessionResourceCleanup = (sessionId?: string) => void;

/** The wires keep nothing for a session. Extensions' own wires may, and each callback is told which session ended. */
const cleanups = new Set<SessionResourceCleanup>();

export function registerSessionResourceCleanup(cleanup: SessionResourceCleanup): () => void {
  cleanups.add(cleanup);
  return () => void cleanups.delete(cleanup);
}

/** Runs every callback, and then throws what they threw. */
export function cleanupSessionResources(sessionId?: string): void {
  const errors: unknown[] = [];
  for (const cleanup of cleanups) {
    try {
      cleanup(sessionId);
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length) throw new AggregateError(errors, "An extension failed to release a session's resources.");
}
