import { extname } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { sessionEntryToContextMessages } from "../../log/context.ts";
import { sumUsage, usageOf } from "../../log/totals.ts";
import type { SessionEntry } from "../../protocol/entries.ts";
import { formatCost, formatCount } from "../../protocol/figures.ts";
import type { AgentMessage, AssistantMessage, Content, ToolCall, ToolResultMessage } from "../../protocol/messages.ts";
import { getSystemMessageText } from "../../protocol/system.ts";
import { textOf } from "../../protocol/text.ts";
import { code, diff, markdown } from "./code.ts";
import { type Html, html } from "./html.ts";

/** Each result's call. A call that has a result is shown with it, not with the reply. */
export interface Calls {
  of: Map<ToolResultMessage, ToolCall>;
  answered: Set<ToolCall>;
}

const fold = (title: unknown, body: unknown, kind = "", open = false): Html =>
  html`<details class="${kind}"${open && html` open`}><summary>${title}</summary>${body}</details>`;

const json = (value: unknown): Html => code(JSON.stringify(value, null, 2) ?? "", "json");
const output = (text: string, language?: string): Html | false =>
  !!text && code(stripVTControlCharacters(text), language);

function images(content: string | Content[]): Html[] {
  const blocks = typeof content === "string" ? [] : content.filter((block) => block.type === "image");
  return blocks.map(({ mimeType, data }) =>
    /^image\/(png|jpeg|gif|webp)$/.test(mimeType)
      ? html`<img alt="Attached image" src="data:${mimeType};base64,${data}">`
      : html`<p class="note">Attachment of type ${mimeType}</p>`,
  );
}

function input(name: string | undefined, args: ToolCall["arguments"], language: string): Html {
  if (name === "bash" && typeof args.command === "string") return code(args.command, "bash");
  return name === "write" && typeof args.content === "string" ? code(args.content, language) : json(args);
}

function tool(call: ToolCall | undefined, result?: ToolResultMessage): Html {
  const name = call?.name ?? result?.toolName;
  const args = call?.arguments ?? {};
  const subject = [args.command, args.pattern, args.path].find((value) => typeof value === "string");
  const language = typeof args.path === "string" ? extname(args.path).slice(1) : "";
  const changes = result?.details?.diff;
  const text = textOf(result?.content ?? "");
  const state = !result ? "no result" : result.isError ? "failed" : "";
  const title = html`<b>${name}</b> <code>${subject}</code> <span class="note">${state}</span>`;
  if (typeof changes === "string" && !state) return fold(title, diff(changes), "tool", changes.length < 4_000);
  const plainRead = name === "read" && !state;
  return fold(
    title,
    [!plainRead && input(name, args, language), output(text, plainRead ? language : ""), images(result?.content ?? "")],
    result?.isError ? "tool failed" : "tool",
  );
}

function reply(message: AssistantMessage, calls: Calls): unknown[] {
  const blocks = message.content.map((block) => {
    if (block.type === "text") return markdown(block.text);
    if (block.type === "thinking") return !!block.thinking && fold("Thinking", markdown(block.thinking), "aside");
    return !calls.answered.has(block) && tool(block);
  });
  const ending =
    message.errorMessage ?? { aborted: "Stopped", length: "Cut at the output limit" }[message.stopReason as "length"];
  return [blocks, ending && html`<p class="failed">${ending}</p>`];
}

function body(message: AgentMessage, calls: Calls): unknown {
  switch (message.role) {
    case "user":
      return html`<div class="prompt">${textOf(message.content)}${images(message.content)}</div>`;
    case "assistant":
      return reply(message, calls);
    case "toolResult":
      return tool(calls.of.get(message), message);
    case "system": {
      const tools = message.toolsAdded?.map(({ name, description }) => html`<p><b>${name}</b> ${description}</p>`);
      return fold("System prompt and tools", [output(getSystemMessageText(message)), tools], "aside");
    }
    case "bashExecution":
      return fold(
        html`<b>!</b> <code>${message.command}</code>`,
        [code(message.command, "bash"), output(message.output)],
        message.exitCode ? "tool failed" : "tool",
      );
    case "custom":
      return (
        message.display &&
        fold(message.customType, [markdown(textOf(message.content)), images(message.content)], "tool", true)
      );
    case "compactionSummary":
      return fold(`Compacted from ${formatCount(message.tokensBefore)} tokens`, markdown(message.summary), "summary");
    case "branchSummary":
      return fold("Summary of the branch that was left", markdown(message.summary), "summary");
    default:
      return fold((message as AgentMessage).role, json(message), "aside");
  }
}

function bill(entry: SessionEntry): Html | false {
  const { input, output, cacheRead, cacheWrite, totalTokens, cost } = sumUsage([usageOf(entry)]);
  const model = entry.type === "message" && entry.message.role === "assistant" ? html`${entry.message.model} · ` : "";
  return (
    totalTokens > 0 &&
    html`<p class="note bill">${model}${formatCount(input + cacheRead + cacheWrite)} in · ${formatCount(output)} out · ${formatCost(cost.total)}</p>`
  );
}

export function renderEntry(entry: SessionEntry, calls: Calls): Html {
  if (entry.type === "model_change") return html`<p class="note">Model: ${entry.provider}/${entry.modelId}</p>`;
  if (entry.type === "thinking_level_change") return html`<p class="note">Thinking: ${entry.thinkingLevel}</p>`;
  try {
    const message = sessionEntryToContextMessages(entry).at(-1);
    return html`${message && body(message, calls)}${bill(entry)}`;
  } catch {
    // Another program wrote a shape that is not the format's. The rest of the session is still worth reading.
    return fold("An entry that could not be shown", json(entry), "aside");
  }
}
