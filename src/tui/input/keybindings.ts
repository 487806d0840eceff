import { type KeybindingDefinition, TUI_KEYBINDINGS } from "./bindings.ts";
import type { KeyId } from "./key-id.ts";
import { matchesKey } from "./keys.ts";

export interface Keybindings extends Record<keyof typeof TUI_KEYBINDINGS, true> {}
/** The id of an action: one of the toolkit's, or one that an application defines. */
export type Keybinding = keyof Keybindings | (string & {});
export type KeybindingDefinitions = Record<string, KeybindingDefinition>;
export type KeybindingsConfig = Record<string, KeyId | KeyId[] | undefined>;

export interface KeybindingConflict {
  key: KeyId;
  keybindings: string[];
}

/** Knows the keys of each action: the user's where given, and otherwise the defaults. */
export class KeybindingsManager {
  private readonly definitions: KeybindingDefinitions;
  private userBindings: KeybindingsConfig;

  constructor(definitions: KeybindingDefinitions, userBindings: KeybindingsConfig = {}) {
    this.definitions = definitions;
    this.userBindings = userBindings;
  }

  matches(data: string, action: Keybinding): boolean {
    return this.getKeys(action).some((key) => matchesKey(data, key));
  }

  /** The first of `handlers` whose action has this key. */
  find<Handler>(data: string, handlers: Partial<Record<Keybinding, Handler>>): Handler | undefined {
    for (const action in handlers) if (this.matches(data, action)) return handlers[action];
    return undefined;
  }

  getKeys(action: Keybinding): KeyId[] {
    const keys = this.userBindings[action] ?? this.definitions[action]?.defaultKeys ?? [];
    return typeof keys === "string" ? [keys] : keys;
  }

  getDefinition(action: Keybinding): KeybindingDefinition {
    return this.definitions[action] ?? { defaultKeys: [] };
  }

  /** Keys that the user gave to more than one action. */
  getConflicts(): KeybindingConflict[] {
    const claims = new Map<KeyId, string[]>();
    for (const action of Object.keys(this.userBindings)) {
      for (const key of new Set(this.getKeys(action))) claims.set(key, [...(claims.get(key) ?? []), action]);
    }
    return [...claims].flatMap(([key, keybindings]) => (keybindings.length > 1 ? [{ key, keybindings }] : []));
  }

  setUserBindings(userBindings: KeybindingsConfig): void {
    this.userBindings = userBindings;
  }

  getUserBindings(): KeybindingsConfig {
    return { ...this.userBindings };
  }

  getResolvedBindings(): KeybindingsConfig {
    const resolved: KeybindingsConfig = {};
    for (const action of Object.keys(this.definitions)) {
      const keys = this.getKeys(action);
      resolved[action] = keys.length === 1 ? keys[0] : [...keys];
    }
    return resolved;
  }
}

// A process has one keyboard.
let active: KeybindingsManager | undefined;

export function setKeybindings(keybindings: KeybindingsManager): void {
  active = keybindings;
}

export function getKeybindings(): KeybindingsManager {
  active ??= new KeybindingsManager(TUI_KEYBINDINGS);
  return active;
}

/** Where a page key moves a list's selection; undefined for any other key. */
export function getSelectPageIndex(
  keys: KeybindingsManager,
  data: string,
  index: number,
  count: number,
  page: number,
): number | undefined {
  const step = keys.find(data, { "tui.select.pageUp": -page, "tui.select.pageDown": page });
  return step === undefined ? undefined : Math.max(0, Math.min(count - 1, index + step));
}
