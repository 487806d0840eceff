// Made of the plain dialogs of `ctx.ui`, so it works in the terminal and over RPC alike.
import { type ExtensionAPI, type ExtensionUIContext, Type } from "rein-agent";
import { Text } from "rein-agent/tui";
import { callTitle, textResult } from "./support.ts";

const OWN_WORDS = "Something else…";

export default function ask(rein: ExtensionAPI): void {
  rein.registerTool({
    name: "ask",
    label: "Ask",
    description:
      "Ask the user one question that only they can settle. They pick a choice, or answer in their own words.",
    parameters: Type.Object({ question: Type.String(), choices: Type.Optional(Type.Array(Type.String())) }),
    effect: "read",
    executionMode: "sequential",
    async execute(_id, { question, choices = [] }, signal, _onUpdate, ctx) {
      if (!ctx.hasUI) return textResult("Nobody is there to answer. Choose for yourself, and say what you assumed.");
      const answer = await answerTo(question, choices, ctx.ui, signal);
      return textResult(answer ? `The user answered: ${answer}` : "The user gave no answer.", { answer });
    },
    renderCall: ({ question }, theme) => new Text(callTitle(theme, "ask", question), 0, 0),
  });
}

async function answerTo(
  question: string,
  choices: string[],
  ui: ExtensionUIContext,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const dialog = { signal, blockedKind: "question" } as const;
  const chosen = choices.length ? await ui.select(question, [...choices, OWN_WORDS], dialog) : OWN_WORDS;
  return chosen === OWN_WORDS ? (await ui.input(question, "Your answer", dialog))?.trim() : chosen;
}
