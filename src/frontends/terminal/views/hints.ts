import { KeybindingsManager } from "../../../config/keybindings.ts";
import { getKeybindings, type Keybinding } from "../../../tui/input/keybindings.ts";
import { fg } from "./themes.ts";

/** The user's keys for an action, such as `ctrl+o`; empty if it has none. */
export function keyText(action: Keybinding): string {
  const active = getKeybindings();
  // Outside the terminal application only the toolkit's own actions are installed.
  const manager = active.getDefinition(action).description ? active : new KeybindingsManager(active.getUserBindings());
  const keys = manager.getKeys(action);
  return process.platform === "darwin" ? keys.join("/").replaceAll("alt+", "option+") : keys.join("/");
}

export function rawKeyHint(key: string, description: string): string {
  return `${fg("muted", key)} ${fg("dim", description)}`;
}

export function keyHint(action: Keybinding, description: string): string {
  return rawKeyHint(keyText(action), description);
}

/** Says that something is folded away, and which key shows it. */
export function foldHint(what: string, action: Keybinding = "app.tools.expand"): string {
  const keys = keyText(action);
  return fg("dim", keys ? `${what} · ${keys}` : what);
}
