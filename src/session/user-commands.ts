import type { BashResult } from "../protocol/messages.ts";
import { executeBash } from "../tools/builtin.ts";
import type { ToolHost } from "../tools/host.ts";
import type { BashOperations } from "../tools/types.ts";
import type { Needs } from "./host.ts";
import type { Inbox } from "./inbox.ts";

type CommandsHost = Needs<"isClosed" | "secrets" | "mask" | "emit"> & { inbox: Inbox };

export interface UserCommandOptions {
  /** Keep the command and its output from the model. */
  excludeFromContext?: boolean;
  /** Comes back on `bash_execution_update` events. */
  id?: string;
  operations?: BashOperations;
  /** Gives a promise while the output's reader is behind, which holds the command back. */
  behind?(): Promise<void> | undefined;
}

/** Commands that the user runs, not the model. Each is recorded, so that the model sees it with the next request. */
export class UserCommands {
  readonly #session: CommandsHost;
  readonly #host: ToolHost;
  readonly #running = new Set<AbortController>();

  constructor(session: CommandsHost, host: ToolHost) {
    this.#session = session;
    this.#host = host;
  }

  get isRunning(): boolean {
    return this.#running.size > 0;
  }

  async run(command: string, onChunk?: (chunk: string) => void, options: UserCommandOptions = {}): Promise<BashResult> {
    const controller = new AbortController();
    this.#running.add(controller);
    try {
      this.#session.secrets?.watchCommand(command, this.#host.cwd);
      const result = await executeBash(command, this.#host, {
        signal: controller.signal,
        operations: options.operations,
        behind: options.behind,
        onChunk: (delta) => {
          onChunk?.(delta);
          this.#session.emit({ type: "bash_execution_update", id: options.id, delta });
        },
      });
      if (!this.#session.isClosed) this.record(command, result, options);
      return result;
    } finally {
      this.#running.delete(controller);
    }
  }

  record(command: string, result: BashResult, { excludeFromContext }: UserCommandOptions = {}): void {
    this.#session.secrets?.watchCommand(command, this.#host.cwd);
    this.#session.inbox.addAside({
      role: "bashExecution",
      ...this.#session.mask({ command, ...result }),
      timestamp: Date.now(),
      excludeFromContext,
    });
  }

  abort(): void {
    for (const controller of this.#running) controller.abort();
  }
}
