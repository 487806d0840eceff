// A checkout's state is an entry in its session's log, so whatever has the log and the packs can make the files again.

import { Refusal } from "../../frontends/http/refusal.ts";
import type { FileEntry } from "../../protocol/entries.ts";
import type { HostedHeader } from "../types.ts";

export const CHECKOUT_ENTRY = "rein.checkout";
/** Where tools find a checkout. It is the same on every worker, since the conversation names files by their paths. */
export const CHECKOUT_PATH = "/workspace";

/** Where a checkout comes from. */
export interface Source {
  repo: string;
  ref: string;
  /** The commit that `ref` named when the session was made. */
  base: string;
}

export interface CheckoutState {
  /** The files, committed or not, without the ignored ones. */
  tree: string;
  /** The commit that is checked out. */
  head: string;
  /** The full name of the current branch, if there is one. */
  branch?: string;
  /** The branches and the latest stash, by their full names. */
  refs: Record<string, string>;
  /** Uploads that git ignores. They are in `tree`, and never in a patch or a push. */
  ignored: string[];
  /** Why the files in one worker's folder could not be saved. The other fields are those of the last save. */
  unsaved?: string;
  /** Set where the user made this state from the one before: the paths uploaded or removed, or none for a push. */
  uploads?: string[];
  /** Set by an undo: the entry that it left, and the state that it replaced. */
  undone?: { leafId: string; state: CheckoutState };
}

/** `entryId` is absent for the state that a session starts with. */
export type LoggedState = CheckoutState & { entryId?: string };

export const branchOf = (sessionId: string): string => `rein/${sessionId.slice(-8)}`;

export const stateIn = (entry: FileEntry): CheckoutState | undefined =>
  entry.type === "custom" && entry.customType === CHECKOUT_ENTRY ? (entry.data as CheckoutState) : undefined;

export function sourceOf({ hosted }: HostedHeader): Source {
  if (hosted?.source) return hosted.source;
  throw new Refusal(409, 'This session has no repository, so its changes are not recorded. Start one with a "repo".');
}

/** Entries are in the order written, whatever their branch: a move in the conversation leaves the files alone. */
export function lastState(header: HostedHeader, entries: readonly FileEntry[]): LoggedState {
  const entry = entries.findLast(stateIn);
  if (entry) return { ...(stateIn(entry) as CheckoutState), entryId: entry.id };
  const { base } = sourceOf(header);
  const branch = `refs/heads/${branchOf(header.id)}`;
  return { tree: `${base}^{tree}`, head: base, branch, refs: { [branch]: base }, ignored: [] };
}

/** The states that were logged after an entry of any kind, or all of them. */
export function statesAfter(entries: readonly FileEntry[], entryId?: string): CheckoutState[] {
  return entries.slice(entries.findIndex(({ id }) => id === entryId) + 1).flatMap((entry) => stateIn(entry) ?? []);
}

export function stateBefore(header: HostedHeader, entries: readonly FileEntry[], entryId: string): LoggedState {
  const end = entries.findIndex(({ id }) => id === entryId);
  return lastState(header, entries.slice(0, end));
}

export const uploadsIn = (states: CheckoutState[]): string[] => [
  ...new Set(states.flatMap(({ uploads = [] }) => uploads)),
];

/** The files and refs alone. */
export function plainState({ tree, head, branch, refs, ignored }: CheckoutState): CheckoutState {
  return { tree, head, branch, refs, ignored };
}

export function assertSaved<State extends CheckoutState>(state: State): State {
  if (state.unsaved)
    throw new Refusal(
      409,
      `The session's latest changes are on one worker only. ${state.unsaved} Mend that with a prompt, or undo.`,
    );
  return state;
}

/** Every object that a state needs, as git's revisions. */
export const objectsOf = ({ tree, head, refs }: CheckoutState): string[] => [tree, head, ...Object.values(refs)];
