import { isKeyName, type KeyId } from "./key-id.ts";
import { decodeStroke, MODIFIERS, type Stroke, spell } from "./strokes.ts";

const ALIASES: Record<string, string> = { esc: "escape", return: "enter", pageup: "pageUp", pagedown: "pageDown" };

let kitty = false;

export function setKittyProtocolActive(active: boolean): void {
  kitty = active;
}

export function isKittyProtocolActive(): boolean {
  return kitty;
}

const spellings = new Map<string, string | undefined>();

/** The one spelling of a key id, or undefined if it names no key. */
export function normalizeKey(id: string): string | undefined {
  if (!spellings.has(id)) {
    const parts = id
      .toLowerCase()
      .replaceAll(" ", "")
      .split(/\+(?!$)/);
    const name = parts.pop() ?? "";
    const valid = isKeyName(name) && parts.every((part) => Object.hasOwn(MODIFIERS, part));
    const modifiers = parts.reduce((sum, part) => sum | (MODIFIERS[part] ?? 0), 0);
    spellings.set(id, valid ? spell(modifiers, ALIASES[name] ?? name) : undefined);
  }
  return spellings.get(id);
}

// One key is compared with dozens of bindings, so the last decoding is kept.
let last: { data: string; kitty: boolean; stroke: Stroke } | undefined;

function strokeOf(data: string): Stroke {
  if (last?.data !== data || last.kitty !== kitty) last = { data, kitty, stroke: decodeStroke(data, kitty) };
  return last.stroke;
}

export function matchesKey(data: string, key: KeyId): boolean {
  return strokeOf(data).ids.includes(normalizeKey(key) ?? "");
}

export function parseKey(data: string): string | undefined {
  return /^[A-Z]$/.test(data) ? data : strokeOf(data).ids[0];
}

export function isKeyRelease(data: string): boolean {
  return strokeOf(data).event === "release";
}

export function isKeyRepeat(data: string): boolean {
  return strokeOf(data).event === "repeat";
}

/** The character that an escape sequence types, if any. */
export function decodePrintableKey(data: string): string | undefined {
  return strokeOf(data).text;
}

export function decodeKittyPrintable(data: string): string | undefined {
  return data.endsWith("u") ? decodePrintableKey(data) : undefined;
}

/** The text that a key types, in any dialect. */
export function typedText(data: string): string | undefined {
  return /[\0-\x1f\x7f-\x9f]/.test(data) ? decodePrintableKey(data) : data;
}

/** The text of a bracketed paste. */
export function pastedText(data: string): string | undefined {
  return data.startsWith("\x1b[200~") ? data.slice(6, data.endsWith("\x1b[201~") ? -6 : undefined) : undefined;
}
