import { setMaxListeners } from "node:events";
import type { AgentEvent } from "../protocol/events.ts";
import type { AgentMessage, ImageContent, Message, UserMessage } from "../protocol/messages.ts";
import { asReasoning } from "../protocol/model.ts";
import type { StreamFn, StreamOptions } from "../protocol/stream.ts";
import { getCurrentSystemMessage } from "../protocol/system.ts";
import type { ToolExecutionMode } from "../protocol/tools.ts";
import { assertAnswerable, runAgentLoop } from "./loop.ts";
import { failedReply } from "./reply.ts";
import { type AgentInitialState, AgentState, applyEvent } from "./state.ts";
import type { AgentLoopConfig, AgentLoopTurnUpdate, AgentTurnContext, LoopCallbacks, QueueMode } from "./types.ts";

type NextTurn = AgentLoopTurnUpdate | undefined | Promise<AgentLoopTurnUpdate | undefined>;
type Listener = (event: AgentEvent, signal: AbortSignal) => void | Promise<void>;
type RequestOption =
  "onPayload" | "onResponse" | "onProviderStreamEvent" | "sessionId" | "thinkingBudgets" | "maxRetryDelayMs";

/** Each of these is also a property of the agent, and is read when a run starts. */
interface AgentSettings extends LoopCallbacks, Pick<StreamOptions, RequestOption> {
  prepareNextTurn?: (signal?: AbortSignal) => NextTurn;
  prepareNextTurnWithContext?: (turn: AgentTurnContext, signal?: AbortSignal) => NextTurn;
  steeringMode: QueueMode;
  followUpMode: QueueMode;
  toolExecution: ToolExecutionMode;
  unfinishedCalls?: AgentLoopConfig["unfinishedCalls"];
}

export interface AgentOptions extends Partial<AgentSettings> {
  /** By default, the built-in providers with the keys in the environment. */
  streamFn?: StreamFn;
  initialState?: AgentInitialState;
}

const builtinStream: StreamFn = async (...request) => (await import("../ai/models/standalone.ts")).stream(...request);

const MODEL_ROLES = new Set(["system", "user", "assistant", "toolResult"]);

export interface Agent extends AgentSettings {}

/** The loop with a memory: it keeps the conversation between prompts, and queues what arrives during a run. */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: the constructor assigns every required setting
export class Agent {
  readonly state: AgentState;
  streamFunction: StreamFn;
  readonly #listeners = new Set<Listener>();
  #steering: AgentMessage[] = [];
  #followUps: AgentMessage[] = [];
  #run?: { controller: AbortController; done?: Promise<void> };

  constructor({ streamFn = builtinStream, initialState, ...settings }: AgentOptions = {}) {
    Object.assign(this, settings);
    this.convertToLlm ??= (messages) => messages.filter(({ role }) => MODEL_ROLES.has(role)) as Message[];
    this.steeringMode ??= "one-at-a-time";
    this.followUpMode ??= "one-at-a-time";
    this.toolExecution ??= "parallel";
    this.streamFunction = streamFn;
    this.state = new AgentState(initialState);
  }

  /** The loop waits for a listener that returns a promise. */
  subscribe(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  async prompt(input: string | AgentMessage | AgentMessage[], images?: ImageContent[]): Promise<void> {
    this.#assertIdle();
    await this.#start(typeof input === "string" ? [userMessage(input, images)] : [input].flat());
  }

  /** Answers the last message or, after a reply, what is queued. */
  async continue(): Promise<void> {
    this.#assertIdle();
    const answered = this.state.messages.at(-1)?.role === "assistant";
    if (!answered || !this.hasQueuedMessages()) assertAnswerable(this.state.messages);
    // A reply whose calls are still to run is not where the model stops.
    const isOver = answered && !this.#steering.length && !this.unfinishedCalls?.length;
    await this.#start(isOver ? take(this.#followUps, this.followUpMode) : []);
  }

  /** Delivered once the current reply's tool calls have run. */
  steer(message: AgentMessage): void {
    this.#steering.push(message);
  }

  /** Delivered when the run would end otherwise. */
  followUp(message: AgentMessage): void {
    this.#followUps.push(message);
  }

  hasQueuedMessages(): boolean {
    return this.#steering.length + this.#followUps.length > 0;
  }

  /** The messages that would be delivered next. */
  peekQueuedMessages(): AgentMessage[] {
    if (this.#steering.length) return take([...this.#steering], this.steeringMode);
    return take([...this.#followUps], this.followUpMode);
  }

  clearSteeringQueue(): void {
    this.#steering = [];
  }

  clearFollowUpQueue(): void {
    this.#followUps = [];
  }

  clearAllQueues(): void {
    this.clearSteeringQueue();
    this.clearFollowUpQueue();
  }

  get signal(): AbortSignal | undefined {
    return this.#run?.controller.signal;
  }

  abort(): void {
    this.#run?.controller.abort();
  }

  async waitForIdle(): Promise<void> {
    await Promise.resolve();
    await this.#run?.done?.catch(() => {});
  }

  /** Forgets the conversation, and keeps the prompt and the tools. */
  reset(): void {
    this.#assertIdle();
    const head = getCurrentSystemMessage(this.state.messages);
    this.state.messages = head ? [head] : [];
    this.state.errorMessage = undefined;
    this.clearAllQueues();
  }

  #assertIdle(): void {
    if (this.#run) throw new Error("Agent is already processing. Use steer() or followUp(), or wait for it to finish.");
  }

  #start(prompts: AgentMessage[]): Promise<void> {
    const controller = new AbortController();
    // Every parallel call listens, and past ten Node would print a warning.
    setMaxListeners(0, controller.signal);
    const run: { controller: AbortController; done?: Promise<void> } = { controller };
    this.#run = run;
    run.done = this.#loop(prompts, controller.signal);
    return run.done;
  }

  async #loop(prompts: AgentMessage[], signal: AbortSignal): Promise<void> {
    const { state } = this;
    const emit = (event: AgentEvent): void | Promise<void> => {
      applyEvent(state, event);
      return notify(this.#listeners.values(), event, signal);
    };
    state.isStreaming = true;
    state.errorMessage = undefined;
    try {
      const context = { messages: state.messages, tools: state.tools };
      await runAgentLoop(prompts, context, this.#config(signal), emit, signal, this.streamFunction);
    } catch (error) {
      // A callback threw. Listeners still get the events that close a run.
      const message = failedReply(state.model, error, signal);
      await emit({ type: "message_start", message });
      await emit({ type: "message_end", message });
      await emit({ type: "turn_end", message, toolResults: [] });
      await emit({ type: "agent_end", messages: [message] });
    } finally {
      state.isStreaming = false;
      state.streamingMessage = undefined;
      state.pendingToolCalls.clear();
      this.#run = undefined;
    }
  }

  #config(signal: AbortSignal): AgentLoopConfig {
    const { state, streamFunction: _, prepareNextTurn, prepareNextTurnWithContext, ...settings } = this as Agent;
    return {
      ...settings,
      model: state.model,
      reasoning: asReasoning(state.thinkingLevel),
      getSteeringMessages: () => take(this.#steering, this.steeringMode),
      getFollowUpMessages: () => take(this.#followUps, this.followUpMode),
      prepareNextTurn: (turn) => prepareNextTurnWithContext?.(turn, signal) ?? prepareNextTurn?.(signal),
    };
  }
}

export function userMessage(text: string, images: ImageContent[] = []): UserMessage {
  return { role: "user", content: [{ type: "text", text }, ...images], timestamp: Date.now() };
}

function take(queue: AgentMessage[], mode: QueueMode): AgentMessage[] {
  return queue.splice(0, mode === "all" ? queue.length : 1);
}

/** Stays synchronous while the listeners do, since it runs for every streamed delta. */
function notify(listeners: Iterator<Listener>, event: AgentEvent, signal: AbortSignal): void | Promise<void> {
  for (let next = listeners.next(); !next.done; next = listeners.next()) {
    const pending = next.value(event, signal);
    if (pending instanceof Promise) return pending.then(notify.bind(undefined, listeners, event, signal));
  }
}
