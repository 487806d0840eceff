import { CURRENT_SESSION_VERSION, type FileEntry } from "../protocol/entries.ts";

/** Brings records of format 1 or 2 up to format 3, in place. */
export function migrateSessionEntries(records: FileEntry[]): void {
  const header = records.find((record) => record.type === "session");
  const version = header?.version ?? 1;
  if (!header || version >= CURRENT_SESSION_VERSION) return;
  header.version = CURRENT_SESSION_VERSION;
  // Format 1 is a plain list. Ids come from positions, so every reading of one file gives the same ones.
  const idAt = (index: number): string => index.toString(16).padStart(8, "0");
  let parentId: string | null = null;
  for (const [index, entry] of (records as Record<string, any>[]).entries()) {
    if (entry.type === "session") continue;
    if (entry.message?.role === "hookMessage") entry.message.role = "custom";
    if (version > 1) continue;
    Object.assign(entry, { id: idAt(index), parentId });
    parentId = entry.id;
    if (typeof entry.firstKeptEntryIndex !== "number") continue;
    entry.firstKeptEntryId = idAt(entry.firstKeptEntryIndex);
    delete entry.firstKeptEntryIndex;
  }
}
