// Asks before a command that is hard to undo, and refuses it where nobody can be asked.
// Patterns catch accidents. They do not stop a model that means to get round them: that is the sandbox's job.
import { type ExtensionAPI, isToolCallEventType } from "rein-agent";

const RISKS: [RegExp, string][] = [
  [/\brm\b[^;&|\n]*\s(-[a-z]*r|--recursive)/i, "deletes a folder"],
  [/\b(sudo|doas)\b/, "runs as another user"],
  [/\bgit\b[^;&|\n]*\spush\b[^;&|\n]*\s(-f\b|--force|\+\S)/, "rewrites a remote branch"],
  [/\bgit\b[^;&|\n]*\s(reset\b[^;&|\n]*\s--hard|clean\b)/, "discards uncommitted work"],
  [/\b(curl|wget)\b[^;&\n]*\|\s*(ba|z)?sh\b/, "runs a downloaded script"],
];

export default function (rein: ExtensionAPI): void {
  rein.on("tool_call", async (event, ctx) => {
    if (!isToolCallEventType("bash", event)) return;
    const { command } = event.input;
    const risk = RISKS.find(([pattern]) => pattern.test(command))?.[1];
    if (!risk) return;
    // Without a user interface, confirm() answers false.
    if (await ctx.ui.confirm(`This command ${risk}. Run it?`, command)) return;
    return {
      block: true,
      reason: `The command ${risk}, and ${ctx.hasUI ? "the user said no" : "nobody can approve it"}.`,
    };
  });
}
