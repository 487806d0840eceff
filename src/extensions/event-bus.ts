export interface EventBus {
  emit(channel: string, data: unknown): void;
  /** Returns the function that removes the handler. */
  on(channel: string, handler: (data: unknown) => void): () => void;
}

export type EventBusController = EventBus & { clear(): void };

export function createEventBus(): EventBusController {
  const channels = new Map<string, Set<{ handler: (data: unknown) => void }>>();
  return {
    emit(channel, data) {
      for (const { handler } of [...(channels.get(channel) ?? [])]) handler(data);
    },
    on(channel, handler) {
      const listeners = channels.get(channel) ?? new Set();
      const listener = { handler };
      channels.set(channel, listeners.add(listener));
      return () => void listeners.delete(listener);
    },
    clear: () => channels.clear(),
  };
}
