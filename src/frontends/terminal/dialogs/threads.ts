import type { SessionInfo } from "../../../protocol/entries.ts";

/** Deeper forks are not indented further, so that their titles keep their room. */
const DEEPEST = 6;

/**
 * Puts each fork below the session that it came from, and gives the lines that lead to it. A family stands where the
 * first of its members stood.
 */
export function threaded(sessions: SessionInfo[]): Map<SessionInfo, string> {
  const byPath = new Map(sessions.map((session) => [session.path, session]));
  const forks = new Map<SessionInfo | undefined, SessionInfo[]>();
  const placed = new Set<SessionInfo>();
  for (const first of sessions) {
    const line = new Set<SessionInfo>();
    for (let session: SessionInfo | undefined = first; session && !placed.has(session); ) {
      placed.add(session);
      line.add(session);
      const named = byPath.get(session.parentSessionPath ?? "");
      // Files that name each other as parents would otherwise be in no family.
      const parent: SessionInfo | undefined = named && line.has(named) ? undefined : named;
      if (!forks.has(parent)) forks.set(parent, []);
      forks.get(parent)?.push(session);
      session = parent;
    }
  }

  const guides = new Map<SessionInfo, string>();
  const stack = (forks.get(undefined) ?? []).map((session) => ({ session, own: "", below: "" })).reverse();
  for (let next = stack.pop(); next; next = stack.pop()) {
    guides.set(next.session, next.own);
    const indent = next.below.slice(0, 2 * DEEPEST);
    for (const [index, session] of (forks.get(next.session) ?? []).toReversed().entries())
      stack.push({ session, own: indent + (index ? "├ " : "└ "), below: indent + (index ? "│ " : "  ") });
  }
  return guides;
}
