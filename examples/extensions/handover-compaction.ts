// Replaces the built-in summary with a handover note of a fixed form.
import { convertToLlm, type ExtensionAPI, serializeConversation } from "rein-agent";

const INSTRUCTIONS = `Write a handover note for a colleague who takes over this work and has seen none of it.
Use these headings: Asked for, Done, Tried and failed, Next. Keep paths, commands and error messages exact.
If an earlier note is given, carry over what still holds.`;

export default function (rein: ExtensionAPI): void {
  // Returning nothing leaves the job to the built-in compaction.
  rein.on("session_before_compact", async ({ preparation, customInstructions, signal }, ctx) => {
    if (!ctx.model) return;
    const { messagesToSummarize, turnPrefixMessages, previousSummary, firstKeptEntryId, tokensBefore } = preparation;
    const content = [
      previousSummary && `<earlier-note>\n${previousSummary}\n</earlier-note>`,
      `<work>\n${serializeConversation(convertToLlm([...messagesToSummarize, ...turnPrefixMessages]))}\n</work>`,
      customInstructions,
    ];
    const reply = await ctx.modelRegistry.complete(
      ctx.model,
      {
        systemPrompt: INSTRUCTIONS,
        messages: [{ role: "user", content: content.filter(Boolean).join("\n\n"), timestamp: Date.now() }],
      },
      { signal },
    );
    const summary = reply.content.map((block) => (block.type === "text" ? block.text : "")).join("");
    if (reply.stopReason !== "stop" || !summary.trim()) return;
    return { compaction: { summary, firstKeptEntryId, tokensBefore, usage: reply.usage } };
  });
}
