// A session's queued messages on disk, so that they outlast its closing and the server's.
import { isPrompt, type SessionEntry } from "../../protocol/entries.ts";
import type { UserCommand } from "../sessions/commands.ts";
import type { Storage } from "../storage.ts";

export const readQueue = async ({ records }: Storage, sessionId: string): Promise<UserCommand[]> =>
  (await records.get<UserCommand[]>("queues", sessionId)) ?? [];

export const saveQueue = ({ records }: Storage, sessionId: string, commands: UserCommand[]): Promise<void> =>
  records.set("queues", sessionId, commands.length ? commands : undefined);

/** Says, before the log takes the message, where that will be. The two files cannot be written in one step. */
export const beingLogged = (command: UserCommand, entries: SessionEntry[]): UserCommand => ({
  ...command,
  loggedFrom: entries.length,
});

/** Without the messages that reached the log just before the server stopped. */
export function notYetLogged(commands: UserCommand[], entries: SessionEntry[]): UserCommand[] {
  return commands.flatMap(({ loggedFrom = Infinity, ...command }) =>
    entries.slice(loggedFrom).some(isPrompt) ? [] : [command as UserCommand],
  );
}
