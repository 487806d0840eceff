// How the results of several handlers combine. A hook without a row is observed: what its handlers return is ignored.
import { checkContent, checkMessage, isMessageList, NOT_A_MESSAGE_LIST } from "./content.ts";
import type { HookEvent, HookResult, HookType } from "./events.ts";
import type { BoundaryResult, BoundaryState, ContextEventResult, CustomMessageDraft } from "./run-events.ts";
import type { ResourcesDiscoverResult } from "./session-events.ts";

export type DiscoveredResources = Record<keyof ResourcesDiscoverResult, { path: string; extensionPath: string }[]>;

/** What `emit` gives back once some handler has answered. */
export type HookOutcome<Type extends HookType> = Type extends "before_agent_start"
  ? { messages: CustomMessageDraft[] }
  : Type extends "resources_discover"
    ? DiscoveredResources
    : HookResult<Type>;

export interface Rule<Event, Result, Outcome> {
  /** Adds one handler's result to the outcome. It changes the event where later handlers are to see the result. */
  take(result: Result, event: Event, outcome: Outcome | undefined, source: string): Outcome | undefined;
  /** Whether the outcome stands without asking further handlers. */
  final?(outcome: Outcome): boolean;
  /** The outcome when a handler throws. Without this, the error is reported and the other handlers go on. */
  failed?(reason: string): Outcome;
}

const cancellable = {
  take: <Result>(result: Result): Result => result,
  final: (outcome: { cancel?: boolean }): boolean => outcome.cancel === true,
};

const messages = {
  take(result: ContextEventResult, event: Required<ContextEventResult>): ContextEventResult {
    if (result.messages && !isMessageList(result.messages)) throw new Error(NOT_A_MESSAGE_LIST);
    event.messages = result.messages ?? event.messages;
    return { messages: event.messages };
  },
};

const boundary = {
  take(result: BoundaryResult, event: BoundaryState): BoundaryResult {
    if (result.entries && !Array.isArray(result.entries)) throw new Error("`entries` must be an array");
    for (const draft of result.entries ?? []) if (draft?.type === "custom_message") checkContent(draft.content);
    event.entries = result.entries ?? event.entries;
    event.continue = result.continue ?? event.continue;
    return { entries: event.entries, continue: event.continue };
  },
};

export const rules: { [Type in HookType]?: Rule<HookEvent<Type>, NonNullable<HookResult<Type>>, HookOutcome<Type>> } = {
  // The first answer wins.
  project_trust: { take: (result) => (["yes", "no"].includes(result.trusted) ? result : undefined), final: () => true },
  tool_call: {
    take: (result) => (result.block ? result : undefined),
    final: () => true,
    failed: (reason) => ({ block: true, reason }),
  },
  user_bash: {
    take(result) {
      if (!result.operations === !result.result) throw new Error("return either `operations` or `result`");
      return result;
    },
    final: () => true,
    failed(reason) {
      throw new Error(reason);
    },
  },

  // The last answer wins, unless an earlier one cancels.
  session_before_switch: cancellable,
  session_before_fork: cancellable,
  session_before_compact: cancellable,
  session_before_tree: cancellable,
  cache_warming_decision: { take: (result, _event, outcome) => (result.action ? result : outcome) },

  // Each handler transforms what the one before it left.
  context: messages,
  context_with_system: messages,
  turn_end: boundary,
  agent_before_settle: boundary,
  before_provider_request: {
    take(payload, event) {
      event.payload = payload;
      return payload;
    },
  },
  input: {
    take(result, event, outcome) {
      if (result.action !== "transform") return result.action === "handled" ? result : outcome;
      if (typeof result.text !== "string") throw new Error("a transform needs `text`");
      event.text = result.text;
      event.images = result.images ?? event.images;
      return { action: "transform", text: event.text, images: event.images };
    },
    final: (outcome) => outcome.action === "handled",
  },
  message_end: {
    take({ message }, event, outcome) {
      if (!message) return outcome;
      if (message.role !== event.message.role) throw new Error(`the message must keep the role ${event.message.role}`);
      checkMessage(message);
      event.message = message;
      return { message };
    },
  },
  tool_result: {
    take(result, event) {
      if (result.content && !Array.isArray(result.content)) throw new Error("`content` must be an array of blocks");
      checkContent(result.content);
      const { content = event.content, details = event.details, isError = event.isError, usage = event.usage } = result;
      const { structuredContent = result.content ? undefined : event.structuredContent } = result;
      const patched = { content, details, structuredContent, isError, usage };
      Object.assign(event, patched);
      return patched;
    },
  },

  // Every answer counts.
  before_agent_start: {
    take({ message, systemPrompt }, event, outcome = { messages: [] }) {
      checkContent(message?.content);
      if (systemPrompt !== undefined) event.systemPromptOptions.forceSystemPrompt = systemPrompt;
      if (message) outcome.messages.push(message);
      return outcome;
    },
  },
  resources_discover: {
    take(result, _event, outcome = { skillPaths: [], promptPaths: [], themePaths: [] }, extensionPath) {
      for (const kind of ["skillPaths", "promptPaths", "themePaths"] as const) {
        for (const path of result[kind] ?? []) outcome[kind].push({ path, extensionPath });
      }
      return outcome;
    },
  },
};
