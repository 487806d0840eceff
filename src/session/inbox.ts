import type { AgentMessage, BashExecutionMessage, CustomMessage, ImageContent } from "../protocol/messages.ts";
import { imagesIn, textOf } from "../protocol/messages.ts";
import type { Needs } from "./host.ts";

type InboxHost = Needs<"agent" | "emit" | "record" | "run" | "isClosed"> & { readonly isRewriting: boolean };

export type Delivery = "steer" | "followUp";

export interface QueuedMessage {
  delivery: Delivery;
  text: string;
  images: ImageContent[];
}

/** Messages that wait for their moment. The agent delivers steering and follow-ups; this keeps what users see of them. */
export class Inbox {
  /** They go to the model with the next prompt. */
  readonly forNextPrompt: CustomMessage[] = [];
  /** They arrived during a turn, where they would part a call from its result. */
  readonly asides: (CustomMessage | BashExecutionMessage)[] = [];
  /** The last message that was delivered in the middle of the model's work. */
  steering?: AgentMessage;
  readonly #session: InboxHost;
  readonly #typed = new Map<AgentMessage, QueuedMessage>();
  readonly #held: BashExecutionMessage[] = [];

  constructor(session: InboxHost) {
    this.#session = session;
  }

  get size(): number {
    return this.#typed.size;
  }

  get queued(): QueuedMessage[] {
    return [...this.#typed.values()];
  }

  texts(delivery: Delivery): string[] {
    return [...this.#typed.values()].flatMap((waiting) => (waiting.delivery === delivery ? waiting.text : []));
  }

  has(message: AgentMessage): boolean {
    return this.#typed.has(message);
  }

  add(delivery: Delivery, message: AgentMessage): void {
    this.#session.agent[delivery](message);
    if (message.role !== "user") return;
    this.#typed.set(message, { delivery, text: textOf(message.content), images: imagesIn(message.content) });
    this.#announce();
  }

  delivered(message: AgentMessage): void {
    if (this.#typed.get(message)?.delivery === "steer") {
      const last = this.#session.agent.state.messages.findLast(({ role }) => role === "user" || role === "assistant");
      // After a finished answer there is nothing left to steer.
      if (last && !(last.role === "assistant" && last.stopReason === "stop")) this.steering = message;
    }
    if (this.#typed.delete(message)) this.#announce();
  }

  clear(): { steering: string[]; followUp: string[] } {
    const texts = { steering: this.texts("steer"), followUp: this.texts("followUp") };
    this.#typed.clear();
    this.#session.agent.clearAllQueues();
    this.#announce();
    return texts;
  }

  /** Adds a message that asks for no reply: now, or when the current turn ends. */
  addAside(message: CustomMessage | BashExecutionMessage): void {
    const { agent, run, isRewriting } = this.#session;
    // The conversation may be about to move, and the command would stay behind on the branch that it leaves.
    if (message.role === "bashExecution" && isRewriting && !run) return void this.#held.push(message);
    this.asides.push(message);
    if (!agent.state.isStreaming) this.flushAsides();
  }

  /** Adds the user's commands that ended during a summary or an undo. */
  releaseHeld(): void {
    if (!this.#session.isClosed) for (const message of this.#held.splice(0)) this.addAside(message);
  }

  flushAsides(): void {
    const session = this.#session;
    for (const message of this.asides.splice(0)) {
      session.record(message);
      session.agent.state.messages.push(message);
      if (message.role !== "custom") continue;
      session.emit({ type: "message_start", message });
      session.emit({ type: "message_end", message });
    }
  }

  #announce(): void {
    this.#session.emit({ type: "queue_update", steering: this.texts("steer"), followUp: this.texts("followUp") });
  }
}
