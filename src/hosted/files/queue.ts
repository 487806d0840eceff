// A session's queued messages on disk, so that they outlast its closing and the server's.
import type { UserCommand } from "../sessions/commands.ts";
import type { Storage } from "../storage.ts";

export const readQueue = async ({ records }: Storage, sessionId: string): Promise<UserCommand[]> =>
  (await records.get<UserCommand[]>("queues", sessionId)) ?? [];

export const saveQueue = ({ records }: Storage, sessionId: string, commands: UserCommand[]): Promise<void> =>
  records.set("queues", sessionId, commands.length ? commands : undefined);
