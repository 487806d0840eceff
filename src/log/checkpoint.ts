import type { AgentMessage, SystemMessage } from "../protocol/messages.ts";
import { textOf } from "../protocol/text.ts";

/** All system messages folded into one. */
export function getCurrentSystemMessage(messages: AgentMessage[]): SystemMessage | undefined {
  const patches = messages.filter((message) => message.role === "system");
  if (!patches[0]) return undefined;
  const tools = new Map<string, NonNullable<SystemMessage["toolsAdded"]>[number]>();
  const sections: Record<string, string> = {};
  for (const patch of patches) {
    for (const { name } of patch.toolsRemoved ?? []) tools.delete(name);
    for (const tool of patch.toolsAdded ?? []) tools.set(tool.name, tool);
    for (const [name, text] of Object.entries(patch.sections ?? {})) {
      if (text === null) delete sections[name];
      else sections[name] = text;
    }
  }
  const content = patches.flatMap((patch) => textOf(patch.content) || []).join("\n\n");
  return { role: "system", content, sections, toolsAdded: [...tools.values()], timestamp: patches[0].timestamp };
}
