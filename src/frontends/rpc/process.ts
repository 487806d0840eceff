import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { join } from "node:path";
import { packageDir } from "../../disk/paths.ts";
import { messageOf } from "../../protocol/text.ts";
import { asResult } from "../../sdk/short/simple-tool.ts";
import type { HookEvent, HookResult } from "../../session/hooks/events.ts";
import type { JsonAgentSessionEvent } from "../json-events.ts";
import { MAX_LINE_BYTES, readRecords } from "./lines.ts";
import { Questions } from "./questions.ts";
import type { RpcClientResponse, RpcCommand, RpcData, RpcExtensionUIResponse } from "./records.ts";
import type { ClientHook, ToolDeclaration } from "./supplied.ts";

export interface RpcClientOptions {
  /** The command's script. By default, this package's own. */
  cliPath?: string;
  cwd?: string;
  /** Added to this process's variables. */
  env?: Record<string, string>;
  provider?: string;
  model?: string;
  args?: string[];
}

export type RpcEventListener = (event: JsonAgentSessionEvent) => void;
/** It returns any JSON value: the model sees it as text, and the events carry it as `details`. */
export type RpcTool = ToolDeclaration & { execute(args: any): unknown };
export type RpcHooks = {
  [Type in ClientHook]?: (event: HookEvent<Type>) => HookResult<Type> | void | Promise<HookResult<Type> | void>;
};

/** `ended` gives the error for whatever still waits when the process has gone. */
type Running = { child: ChildProcessWithoutNullStreams; responses: Questions; ended: Promise<Error> };

const KEPT_STDERR = 1 << 16;
const KILL_AFTER_MS = 10_000;

/** A child process in RPC mode: its life, its commands and its events. */
export class RpcProcess {
  readonly #options: RpcClientOptions;
  readonly #listeners = new Set<RpcEventListener>();
  #running?: Running;
  #stderr = "";
  #tools: RpcTool[] = [];
  #hooks: RpcHooks = {};

  constructor(options: RpcClientOptions = {}) {
    this.#options = options;
  }

  /** Resolves once the process takes commands. */
  async start(): Promise<void> {
    if (this.#running) throw new Error("This RpcClient is already running. Call stop() before starting it again.");
    const { cliPath = join(packageDir(), "dist/rein.cjs"), cwd, env, provider, model, args = [] } = this.#options;
    const choice = [...(provider ? ["--provider", provider] : []), ...(model ? ["--model", model] : [])];
    const child = process
      .getBuiltinModule("node:child_process")
      // Inside Electron, as in a VS Code extension, the executable is Node only when told so.
      .spawn(process.execPath, [cliPath, "--mode", "rpc", ...choice, ...args], {
        cwd,
        env: { ...process.env, ...(process.versions.electron && { ELECTRON_RUN_AS_NODE: "1" }), ...env },
      });
    this.#stderr = "";
    child.stdin.on("error", () => {});
    child.stderr.setEncoding("utf8").on("data", (text) => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_STDERR);
    });
    const responses = new Questions();
    const exit = new Promise<string>((resolve) => {
      child.on("error", (error) => resolve(`could not start in ${cwd ?? process.cwd()} (${error.message})`));
      child.on("close", (code, signal) => resolve(`has ended with ${signal ?? `code ${code}`}`));
    });
    const ended = Promise.all([exit, this.#read(child, responses)]).then(([how]) => {
      responses.close();
      return new Error(`Rein ${how}. ${this.#stderr}`.trim());
    });
    this.#running = { child, responses, ended };
    await this.send({ type: "get_state" }).catch(async (error) => {
      await this.stop();
      throw error;
    });
  }

  /** Aborts what is running, and resolves when the session is saved and the process has gone. */
  async stop(): Promise<void> {
    if (!this.#running) return;
    const { child, ended } = this.#running;
    this.#running = undefined;
    child.stdin.end();
    const timer = setTimeout(() => child.kill("SIGKILL"), KILL_AFTER_MS);
    await ended;
    clearTimeout(timer);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  /** Extensions' errors and requests for the user come here too. */
  onEvent(listener: RpcEventListener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** The end of what the process has written to standard error. */
  getStderr(): string {
    return this.#stderr;
  }

  /** Any command. It resolves to the response's `data`, and rejects with its `error`. */
  async send<Command extends RpcCommand>(command: Command): Promise<RpcData<Command["type"]>> {
    const { responses, ended } = this.#started();
    const response = await responses.ask((id) => this.#write({ ...command, id }));
    if (!response) throw await ended;
    if (!response.success) throw new Error(response.error);
    return response.data;
  }

  answerDialog(response: RpcExtensionUIResponse): void {
    this.#write(response);
  }

  /** Offers the model tools that run in this process, in place of those set before. */
  async setTools(tools: RpcTool[]): Promise<void> {
    await this.send({ type: "set_tools", tools });
    this.#tools = tools;
  }

  async setHooks(hooks: RpcHooks): Promise<void> {
    await this.send({ type: "set_hooks", events: Object.keys(hooks) as ClientHook[] });
    this.#hooks = hooks;
  }

  /** The events from now until a run has settled, or until `start` resolves to `false`. */
  protected eventsUntilSettled(timeout: number, start?: () => Promise<boolean>): Promise<JsonAgentSessionEvent[]> {
    const events: JsonAgentSessionEvent[] = [];
    let timer: NodeJS.Timeout | undefined;
    let unsubscribe = (): void => {};
    return new Promise<JsonAgentSessionEvent[]>((resolve, reject) => {
      this.#started().ended.then(reject);
      if (timeout < 2 ** 31) timer = setTimeout(reject, timeout, new Error(`No run settled within ${timeout} ms.`));
      unsubscribe = this.onEvent((event) => {
        events.push(event);
        if (event.type === "agent_settled") resolve(events.splice(0));
      });
      start?.().then((goesOn) => goesOn || resolve(events.splice(0)), reject);
    }).finally(() => {
      clearTimeout(timer);
      unsubscribe();
    });
  }

  #started(): Running {
    if (!this.#running) throw new Error("This RpcClient is not running. Call start() first.");
    return this.#running;
  }

  #write(record: RpcCommand | RpcClientResponse | RpcExtensionUIResponse): void {
    const line = JSON.stringify(record);
    // The error for a line that is too long has no id, so nothing would ever answer this one.
    if (Buffer.byteLength(line) > MAX_LINE_BYTES) throw new Error(`A record may have ${MAX_LINE_BYTES} bytes at most.`);
    this.#running?.child.stdin.write(`${line}\n`);
  }

  async #read(child: ChildProcessWithoutNullStreams, responses: Questions): Promise<void> {
    for await (const line of readRecords(child.stdout, Infinity)) {
      const record = line.problem === undefined ? line.record : undefined;
      if (record?.type === "response") responses.answer(record.id, record);
      else if (record?.type === "tool_request" || record?.type === "hook_request") void this.#serve(record);
      // As with any emitter, a listener that throws is the program's uncaught error, and the reading goes on.
      else if (record) for (const listener of this.#listeners) queueMicrotask(() => listener(record));
    }
  }

  async #serve({ id, toolName, args, event }: any): Promise<void> {
    const type = event ? "hook_response" : "tool_response";
    try {
      if (event) return this.#write({ id, type, result: await this.#hooks[event.type as ClientHook]?.(event) });
      const details = await this.#tools.find(({ name }) => name === toolName)?.execute(args);
      this.#write({ id, type: "tool_response", ...asResult(details) });
    } catch (error) {
      this.#write({ id, type, error: messageOf(error) });
    }
  }
}
