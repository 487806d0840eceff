import { messageOf } from "../../util/text.ts";
import type { ExtensionError, HookEvent, HookResult, HookType } from "./events.ts";
import { isHook, noSuchHook } from "./names.ts";
import { type HookOutcome, type Rule, rules } from "./rules.ts";

export type HookHandler<Type extends HookType> = (
  event: HookEvent<Type>,
) => HookResult<Type> | void | Promise<HookResult<Type> | void>;

type Listener = { handler: (event: any) => unknown; source: string };

/** The one dispatcher. Ask `has` before building an event, so that a hook without handlers costs nothing. */
export class Hooks {
  // A list is replaced, never changed, so a dispatch that has begun keeps the handlers that it began with.
  readonly #listeners = new Map<string, readonly Listener[]>();
  readonly #errorListeners = new Set<(error: ExtensionError) => void>();

  has(type: HookType): boolean {
    return this.#listeners.has(type);
  }

  /** The owners of a hook's handlers. */
  sources(type: HookType): string[] {
    return this.#listeners.get(type)?.map(({ source }) => source) ?? [];
  }

  /** `source` names the handler's owner in errors. Returns the function that removes the handler. */
  on<Type extends HookType>(type: Type, handler: HookHandler<Type>, source = "rein"): () => void {
    // An extension may be written for another version of pi, with other events.
    if (source === "rein" && !isHook(type)) throw new Error(noSuchHook(type));
    const listener = { handler, source };
    this.#listeners.set(type, [...(this.#listeners.get(type) ?? []), listener]);
    return () => {
      const rest = this.#listeners.get(type)?.filter((other) => other !== listener);
      if (rest?.length) this.#listeners.set(type, rest);
      else this.#listeners.delete(type);
    };
  }

  async emit<Event extends HookEvent>(event: Event): Promise<HookOutcome<Event["type"]> | undefined> {
    const rule = rules[event.type] as Rule<Event, unknown, any> | undefined;
    let outcome: HookOutcome<Event["type"]> | undefined;
    for (const { handler, source } of this.#listeners.get(event.type) ?? []) {
      try {
        const result = await handler(event);
        if (!rule || result === undefined || result === null) continue;
        outcome = rule.take(result, event, outcome, source);
        if (outcome !== undefined && rule.final?.(outcome)) break;
      } catch (error) {
        this.report(extensionError(source, event.type, error));
        if (rule?.failed) return rule.failed(`Blocked because ${source} failed in ${event.type}: ${messageOf(error)}`);
      }
    }
    return outcome;
  }

  onError(listener: (error: ExtensionError) => void): () => void {
    this.#errorListeners.add(listener);
    return () => void this.#errorListeners.delete(listener);
  }

  report(error: ExtensionError): void {
    for (const listener of this.#errorListeners) listener(error);
  }
}

export function extensionError(extensionPath: string, event: string, error: unknown): ExtensionError {
  return { extensionPath, event, error: messageOf(error), stack: error instanceof Error ? error.stack : undefined };
}

export function describeExtensionError({ extensionPath, event, error }: ExtensionError): string {
  if (event === "command") return `${extensionPath.replace("command:", "/")} failed: ${error}`;
  return `${extensionPath} failed in ${event}: ${error}`;
}
