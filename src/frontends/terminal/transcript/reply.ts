import type { AssistantMessage } from "../../../protocol/messages.ts";
import type { AssistantMessageEvent } from "../../../protocol/stream.ts";
import type { AssistantMessageComponent } from "../views/messages/assistant.ts";
import type { ToolExecutionComponent } from "../views/tools/execution.ts";
import type { Transcript } from "./transcript.ts";

/** A reply as it arrives. A delta only marks a view as changed; the next frame does the work. */
export class LiveReply {
  readonly #transcript: Transcript;
  readonly #view: AssistantMessageComponent;
  /** By their place in the reply, because a call's id and name may still change. */
  readonly #calls = new Map<number, { id: string; name: string; view: ToolExecutionComponent }>();

  constructor(transcript: Transcript) {
    this.#transcript = transcript;
    this.#view = transcript.add(transcript.make.reply());
  }

  update(message: AssistantMessage, event: AssistantMessageEvent): void {
    const index = "contentIndex" in event ? event.contentIndex : -1;
    const block = message.content[index];
    if (block?.type !== "toolCall") this.#view.updateContent(message, true);
    else if (this.#calls.has(index)) this.#calls.get(index)?.view.updateArgs(() => block.arguments);
    else if (block.name) {
      const view = this.#transcript.add(this.#transcript.make.call(block, () => block.arguments));
      this.#calls.set(index, { id: block.id, name: block.name, view });
    }
  }

  finish(message: AssistantMessage): void {
    const transcript = this.#transcript;
    this.#view.updateContent(message);
    for (const [index, block] of message.content.entries()) {
      if (block.type !== "toolCall") continue;
      const shown = this.#calls.get(index);
      const view = shown?.id === block.id && shown.name === block.name ? shown.view : undefined;
      if (view) this.#calls.delete(index);
      view?.updateArgs(block.arguments);
      transcript.openCall(block, view);
    }
    for (const { view } of this.#calls.values()) transcript.remove(view);
    transcript.closeCallsOfFailed(message);
  }
}
