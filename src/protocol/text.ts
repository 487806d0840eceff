import type { AssistantMessage, Content } from "./messages.ts";

type MessageContent = string | readonly (Content | AssistantMessage["content"][number])[];

/** The text blocks of a message's content, joined by newlines. */
export function textOf(content: MessageContent, separator = "\n"): string {
  if (typeof content === "string") return content;
  return content.flatMap((block) => (block.type === "text" ? block.text : [])).join(separator);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Replaces control characters, other than tab and line ends, with their visible pictures: ESC becomes ␛. */
export function printable(text: string): string {
  return text.replace(/[\0-\x08\v\f\x0e-\x1f\x7f-\x9f]|\r(?!\n)/g, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : code === 0x7f ? "\u2421" : "\ufffd";
  });
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
