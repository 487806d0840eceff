import { Input, type InputOptions } from "../../../tui/components/input.ts";
import { truncateToWidth } from "../../../tui/text/slice.ts";
import { wrapTextWithAnsi } from "../../../tui/text/wrap.ts";
import { flow } from "../format.ts";
import { keyText, rawKeyHint } from "../views/hints.ts";
import { bold, fg, painter } from "../views/themes.ts";

/** An action's first key and what it does; nothing if the user took its keys away. */
export function hint(action: string, description: string): string {
  const [key] = keyText(action).split(/(?<=.)\//);
  return key ? rawKeyHint(key, description) : "";
}

export function heading(title: string, note: string | undefined, width: number): string[] {
  const [first = "", ...rest] = title.split("\n");
  const text = [fg("accent", bold(first)), ...rest, ...(note ? [note] : [])].join("\n");
  return wrapTextWithAnsi(text.replaceAll("\t", "  "), Math.max(1, width - 2));
}

export function hintLines(hints: string[], width: number): string[] {
  return flow(hints, fg("dim", " · "), width - 2);
}

/** Puts a dialog's lines between two rules. */
export function framed(lines: readonly string[], width: number): string[] {
  const rule = fg("border", "─".repeat(width));
  return [rule, ...lines.map((line) => truncateToWidth(` ${line}`, width, "…")), rule];
}

export const tick = (isOn: boolean): string => (isOn ? "✓ " : "  ");

/** A line to type in, as every dialog has it. */
export function textField(options: Pick<InputOptions, "placeholder" | "secret">, value = ""): Input {
  const field = new Input({ prompt: "› ", placeholderStyle: painter("dim"), ...options });
  field.setValue(value);
  return field;
}
