import { isContextOverflow } from "../../ai/failure.ts";
import type { CompactionReason, CompactionResult } from "../../protocol/events.ts";
import type { AssistantMessage } from "../../protocol/messages.ts";
import type { Model } from "../../protocol/model.ts";
import { anySignal } from "../../util/signals.ts";
import type { SessionTreeEvent } from "../hooks/session-events.ts";
import type { CompactionOutcome } from "./compact.ts";
import type { CompactionHost } from "./host.ts";
import type { NavigateOptions, NavigateResult } from "./navigate.ts";
import { compactionLimit, measureContext, shouldCompact, systemTokensOf, usableWindow } from "./tokens.ts";

export interface ContextUsage {
  /** `null` between a compaction and the next reply. */
  tokens: number | null;
  contextWindow: number;
  percent: number | null;
}

/** Decides when a session is compacted. The work itself is loaded only then. */
export class Compactor {
  readonly #host: CompactionHost;
  #running: AbortController | undefined;
  /** The leaf from which a request was sent again after an overflow. */
  #retriedAt: string | null = null;
  /** After a failure, the context has to grow this far before the next automatic attempt. */
  #holdUntil = 0;

  constructor(host: CompactionHost) {
    this.#host = host;
  }

  /** A compaction or a move in the tree is under way. */
  get isCompacting(): boolean {
    return this.#running !== undefined;
  }

  abort(): void {
    this.#running?.abort();
  }

  contextUsage(): ContextUsage | undefined {
    const { log } = this.#host;
    const contextWindow = this.#host.model()?.contextWindow;
    if (!contextWindow) return undefined;
    const { tokens, counted } = measureContext(log);
    if (!counted && log.buildContextEntries()[0]?.type === "compaction")
      return { tokens: null, contextWindow, percent: null };
    return { tokens, contextWindow, percent: (100 * tokens) / contextWindow };
  }

  /**
   * Compacts if the context is past the threshold, and clearing does not make room. A failure is reported by events,
   * and the request goes ahead.
   */
  async beforeRequest(signal?: AbortSignal): Promise<void> {
    const { log, settings } = this.#host;
    const chosen = this.#host.model();
    if (!chosen?.contextWindow || this.#running) return;
    const model = { ...chosen, contextWindow: usableWindow(settings, chosen) };
    const { tokens } = measureContext(log);
    if (!shouldCompact(tokens, model.contextWindow, settings.getCompactionSettings(model))) this.#holdUntil = 0;
    else if (tokens >= this.#holdUntil) {
      const limit = compactionLimit(settings, model, systemTokensOf(log.liveConversation().messages));
      if (tokens > limit) await this.#host.clear();
      if (measureContext(log).tokens <= limit || this.#running) return;
      const { kind } = await this.#compact(model, "threshold", signal);
      this.#holdUntil = kind === "failed" && !signal?.aborted ? tokens + (model.contextWindow - limit) / 8 : 0;
    }
  }

  /** If `failed` overflowed the context, makes room, and tells whether to send the request again. It does so once. */
  async recover(failed: AssistantMessage, signal?: AbortSignal): Promise<boolean> {
    const { log, settings } = this.#host;
    const model = this.#host.model();
    // A finished answer stands even if its prompt was too long; the threshold deals with that before the next request.
    if (!model || this.#running || failed.stopReason === "stop") return false;
    if (!isContextOverflow(failed, model.contextWindow)) return false;
    if (!settings.getCompactionSettings(model).enabled || this.#stuck()) return false;
    const attempt = log.liveConversation().entries.findLast(({ messages }) => messages[0] === failed);
    if (attempt) {
      log.appendContextEdit(attempt.sourceEntry.id, null);
      this.#host.contextChanged();
    }
    const { kind } = await this.#compact(model, "overflow", signal);
    this.#retriedAt = log.getLeafId();
    return kind === "compacted" || kind === "trimmed";
  }

  async compact(instructions?: string): Promise<CompactionResult> {
    const model = this.#host.model();
    if (!model) throw new Error("No model is selected to write the summary.");
    const outcome = await this.#compact(model, "manual", undefined, instructions);
    if (outcome.kind === "compacted") return outcome.result;
    throw outcome.kind === "failed" ? outcome.error : new Error("Nothing to compact.");
  }

  async navigate(targetId: string, options: NavigateOptions = {}, filesGoBack = false): Promise<NavigateResult> {
    let event: SessionTreeEvent | undefined;
    const result = await this.#alone(undefined, async (signal) =>
      (await import("./navigate.ts")).navigateTree(
        this.#host,
        targetId,
        options,
        signal,
        (moved) => {
          event = moved;
        },
        filesGoBack,
      ),
    );
    // Handlers find the session idle, so that they can prompt or compact.
    if (event) await this.#host.hooks.emit(event);
    return result;
  }

  /** Nothing but failures has followed the last recovery. */
  #stuck(): boolean {
    const { log } = this.#host;
    for (let entry = log.getLeafEntry(); entry; entry = entry.parentId ? log.getEntry(entry.parentId) : undefined) {
      if (entry.id === this.#retriedAt) return true;
      const progress =
        entry.type === "message" && (entry.message.role === "user" || entry.message.role === "toolResult");
      if (progress) break;
    }
    return false;
  }

  #compact(
    model: Model,
    reason: CompactionReason,
    outer?: AbortSignal,
    instructions?: string,
  ): Promise<CompactionOutcome> {
    return this.#alone(outer, async (signal) =>
      (await import("./compact.ts")).compactSession(this.#host, model, reason, signal, instructions),
    );
  }

  async #alone<Result>(
    outer: AbortSignal | undefined,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    if (this.#running) throw new Error("A summary is being written. Wait for it, or abort it.");
    this.#running = new AbortController();
    try {
      return await work(anySignal(outer, this.#running.signal));
    } finally {
      this.#running = undefined;
      this.#host.finished?.();
    }
  }
}
