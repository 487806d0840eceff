import type { SessionManager } from "../log/session-manager.ts";
import { MOVE_ENTRY } from "../protocol/entries.ts";

/** Makes a move in the tree last, for a session that may be closed and opened again before its next prompt. */
export async function keepPlace(log: SessionManager): Promise<void> {
  if (log.getLeafId() === (log.getEntries().at(-1)?.id ?? null)) return;
  log.appendCustomEntry(MOVE_ENTRY);
  await log.flush();
}
