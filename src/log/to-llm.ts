import type { AgentMessage, BashExecutionMessage, Message, UserMessage } from "../protocol/messages.ts";

const converted = new WeakMap<AgentMessage, UserMessage>();

function bashExecutionToText(run: BashExecutionMessage): string {
  const lines = ["I ran this command myself:", `$ ${run.command}`, run.output || "(no output)"];
  if (run.cancelled) lines.push("[I stopped it]");
  else if (run.exitCode) lines.push(`[exit code ${run.exitCode}]`);
  if (run.truncated) lines.push(`[output cut${run.fullOutputPath ? `; more is in ${run.fullOutputPath}` : ""}]`);
  return lines.join("\n");
}

function asUserContent(message: AgentMessage): UserMessage["content"] | undefined {
  switch (message.role) {
    case "custom":
      return message.content;
    case "bashExecution":
      return message.excludeFromContext ? undefined : bashExecutionToText(message);
    case "compactionSummary":
      return `These notes replace the earlier part of our conversation.\n<summary>\n${message.summary}\n</summary>`;
    case "branchSummary":
      return `We tried another path and then came back here. Notes from it:\n<summary>\n${message.summary}\n</summary>`;
    default:
      return undefined;
  }
}

/** Turns the roles that models do not know into user messages. The same input gives the same objects. */
export function convertToLlm(messages: AgentMessage[]): Message[] {
  const result: Message[] = [];
  for (const message of messages) {
    const { role } = message;
    const known = role === "user" || role === "assistant" || role === "toolResult" || role === "system";
    const sent = known ? message : (converted.get(message) ?? convert(message));
    if (sent) result.push(sent);
  }
  return result;
}

function convert(message: AgentMessage): UserMessage | undefined {
  const said = asUserContent(message);
  if (said === undefined) return undefined;
  const content = typeof said === "string" ? [{ type: "text" as const, text: said }] : said;
  const user: UserMessage = { role: "user", content, timestamp: message.timestamp };
  converted.set(message, user);
  return user;
}
