import type { SessionEntry } from "../protocol/entries.ts";
import type { Tree } from "./tree.ts";

/** The entries of one branch as a session of their own, with the labels that they have now, wherever those were set. */
export function copyBranch(tree: Tree, leafId: string | null): SessionEntry[] {
  const branch = tree.branch(leafId);
  const copy: SessionEntry[] = [];
  const add = (entry: SessionEntry): number => copy.push({ ...entry, parentId: copy.at(-1)?.id ?? null });
  const boundaries = new Set(branch.map((entry) => entry.type === "compaction" && entry.firstKeptEntryId));
  for (const entry of branch) if (entry.type !== "label" || boundaries.has(entry.id)) add(entry);
  const copied = new Set(copy.map((entry) => entry.id));
  for (const mark of tree.labels().values()) {
    if (mark.label && copied.has(mark.targetId)) add({ ...mark, id: tree.newId() });
  }
  return copy;
}
