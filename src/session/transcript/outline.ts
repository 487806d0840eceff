import type { SessionEntry, SessionTreeNode } from "../../protocol/entries.ts";
import { isPrompt, MOVE_ENTRY } from "../../protocol/entries.ts";
import { textOf } from "../../protocol/messages.ts";
import { CHECKPOINT_ENTRY } from "../checkpoints/types.ts";

export interface OutlineRow {
  node: SessionTreeNode;
  /** The index of the parent's row, or -1. */
  parent: number;
  /** How many forks lie above. */
  depth: number;
  startsBranch: boolean;
  /** Set on the rows that the sidebar shows. */
  title?: string;
}

/** These record themselves where they went back to, which starts a branch. The second is a server's undo. */
const RETURNS = new Map([
  [CHECKPOINT_ENTRY, "Undo"],
  ["rein.checkout", "Undo"],
  [MOVE_ENTRY, "Moved here"],
]);

function titleOf(entry: SessionEntry): string | undefined {
  if (entry.type === "compaction") return "Compaction";
  if (entry.type === "branch_summary") return "Branch summary";
  if (entry.type === "custom") return RETURNS.get(entry.customType) ?? entry.customType;
  if (entry.type !== "message") return undefined;
  const { content = "", role } = entry.message as { content?: string; role: string };
  const text = typeof content === "string" || Array.isArray(content) ? textOf(content) : "";
  return text.slice(0, 120).toWellFormed() || role;
}

/** The tree in reading order. It uses no recursion, since a tree is as deep as its session is long. */
export function outline(roots: SessionTreeNode[]): OutlineRow[] {
  const rows: OutlineRow[] = [];
  const below = (nodes: SessionTreeNode[], parent: number, depth: number): OutlineRow[] =>
    nodes
      .map((node) => ({ node, parent, depth: depth + Number(nodes.length > 1), startsBranch: nodes.length > 1 }))
      .reverse();
  const stack = below(roots, -1, 0);
  for (let row = stack.pop(); row; row = stack.pop()) {
    const { entry, label, children } = row.node;
    const isSummary = entry.type === "compaction" || entry.type === "branch_summary";
    if (isPrompt(entry) || isSummary || label || row.startsBranch)
      row.title = titleOf(entry) ?? entry.type.replaceAll("_", " ");
    for (const child of below(children, rows.push(row) - 1, row.depth)) stack.push(child);
  }
  return rows;
}
