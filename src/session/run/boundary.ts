// `turn_end` and `agent_before_settle`: the two hooks whose handlers may add entries and ask for another request.

import { SessionManager } from "../../log/session-manager.ts";
import { convertToLlm } from "../../log/to-llm.ts";
import type { AssistantMessage } from "../../protocol/messages.ts";
import type { Compactor } from "../compaction/compactor.ts";
import { extensionError } from "../hooks/hooks.ts";
import type {
  AgentBeforeSettleEvent,
  BoundaryContextPreview,
  BoundaryState,
  SessionBoundaryDraft,
  TurnEndEvent,
} from "../hooks/run-events.ts";
import type { Needs } from "../host.ts";
import type { Inbox } from "../inbox.ts";

export type BoundaryHost = Needs<"cwd" | "log" | "agent" | "hooks" | "announceEntry" | "syncContext" | "mask"> & {
  inbox: Inbox;
  compactor: Compactor;
};

type Boundary = Omit<TurnEndEvent, keyof BoundaryState> | Omit<AgentBeforeSettleEvent, keyof BoundaryState>;

/** Resolves to whether the handlers asked for a request that can be made. */
export async function crossBoundary(
  session: BoundaryHost,
  boundary: Boundary,
  reply?: AssistantMessage,
): Promise<boolean> {
  const stopReason = reply?.stopReason;
  const event: TurnEndEvent | AgentBeforeSettleEvent = {
    ...boundary,
    outcome: stopReason === "error" || stopReason === "aborted" ? stopReason : "completed",
    entries: [],
    continue: false,
    get context(): BoundaryContextPreview {
      return preview(session, event.entries);
    },
  };
  await session.hooks.emit(event);
  if (!event.entries.length && !event.continue) return false;
  try {
    // The preview appends to a copy, so a proposal with one bad entry leaves nothing behind.
    const { canContinue } = event.context;
    for (const draft of event.entries) session.announceEntry(append(session, session.log, draft));
    session.syncContext();
    if (event.continue && !canContinue) {
      throw new Error("`continue` needs something for the model to answer. Add a custom_message entry.");
    }
    return event.continue;
  } catch (error) {
    session.hooks.report(extensionError("<boundary>", event.type, error));
    return false;
  }
}

function preview(session: BoundaryHost, drafts: SessionBoundaryDraft[]): BoundaryContextPreview {
  let { log } = session;
  if (drafts.length) log = SessionManager.inMemory(session.cwd, undefined, [log.getHeader(), ...log.getBranch()]);
  for (const draft of drafts) append(session, log, draft);
  const { entries, messages } = log.conversation();
  const llmMessages = convertToLlm(messages);
  const pendingMessages = [...session.inbox.asides, ...session.agent.peekQueuedMessages()];
  const last = llmMessages.findLast(({ role }) => role !== "system");
  const canContinue = pendingMessages.length > 0 || (last !== undefined && last.role !== "assistant");
  return { contextEntries: entries, contextMessages: messages, llmMessages, pendingMessages, canContinue };
}

function append(session: BoundaryHost, log: SessionManager, draft: SessionBoundaryDraft): string {
  switch (draft.type) {
    case "custom":
      return log.appendCustomEntry(draft.customType, draft.data);
    case "custom_message":
      return log.appendCustomMessageEntry(draft.customType, session.mask(draft.content), draft.display, draft.details);
    case "context_edit":
      return log.appendContextEdit(draft.targetId, session.mask(draft.replacement));
    case "compaction": {
      const tokens = session.compactor.contextUsage()?.tokens ?? 0;
      return log.appendCompaction(
        session.mask(draft.summary),
        draft.firstKeptEntryId,
        tokens,
        draft.details,
        true,
        draft.usage,
      );
    }
    default:
      throw new Error(`An entry of type ${JSON.stringify((draft as { type: unknown }).type)} cannot be added here.`);
  }
}
