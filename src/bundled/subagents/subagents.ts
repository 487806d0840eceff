// One call is one child session. Calls of one reply run side by side, because the tool declares no `effect`.

import { type AgentSession, type BuildSystemPromptOptions, type ExtensionAPI, oneLine, Type, textOf } from "rein-agent";
import { Container, Text } from "rein-agent/tui";
import { callTitle, textResult } from "../support.ts";
import { createChild } from "./child.ts";
import { advanced, type Progress, progressRows, row, usageIn } from "./progress.ts";

const DEFAULT_TURNS = 50;
const MOST_AT_ONCE = 8;

const Parameters = Type.Object({
  task: Type.String({ minLength: 1 }),
  model: Type.Optional(Type.String()),
  tools: Type.Optional(Type.Array(Type.String())),
  maxTurns: Type.Optional(Type.Integer({ minimum: 1 })),
  maxCost: Type.Optional(Type.Number({ description: "Dollars" })),
  maxSeconds: Type.Optional(Type.Number()),
});

export default function subagents(rein: ExtensionAPI): void {
  let prompt: Partial<BuildSystemPromptOptions> = {};
  let running = 0;
  rein.on("before_agent_start", ({ systemPromptOptions }) => {
    prompt = systemPromptOptions;
  });

  rein.registerTool<typeof Parameters, Progress>({
    name: "subagent",
    label: "Subagent",
    description:
      "Hand a task to an agent with a fresh context, and get its report. It knows only what the task says. It has your model and tools unless you name others. Calls in one reply run in parallel.",
    parameters: Parameters,
    async execute(_id, { task, model, tools, maxTurns = DEFAULT_TURNS, maxCost, maxSeconds }, signal, onUpdate, ctx) {
      if (running >= MOST_AT_ONCE)
        throw new Error(`${MOST_AT_ONCE} subagents are at work. Ask again when they are done.`);
      running++;
      let child: AgentSession | undefined;
      try {
        const inherited = { prompt, active: rein.getActiveTools(), settings: rein.getSettings() };
        child = await createChild(ctx, { model, tools, ...inherited });
        child.setSessionName(oneLine(task, 80));
        const { provider = "", id = "" } = child.model ?? {};
        let progress: Progress = { model: id, turns: 0, cost: 0, steps: [], file: child.sessionFile };

        child.subscribe((event) => {
          const usage = usageIn(event);
          // Charged as it happens, so that the parent's footer and budget keep up.
          if (usage) rein.appendUsage({ kind: "subagent", provider, model: id, usage });
          const next = advanced(progress, event);
          if (!next) return;
          progress = next;
          onUpdate?.(textResult(progress.steps.at(-1) ?? "", progress));
        });

        const budget = { maxTurns, maxCost, maxTimeMs: maxSeconds && maxSeconds * 1000 };
        const { ok, text, error } = await child.prompt(task, { signal, budget, expandPromptTemplates: false });
        const report = ok ? text : `The subagent did not finish. ${error}\n${text}`.trim();
        return { ...textResult(report, progress), isError: !ok };
      } finally {
        running--;
        await child?.close();
      }
    },

    renderCall: ({ task }, theme, { expanded }) => row(callTitle(theme, "subagent", task), expanded),
    renderResult({ details, content }, { expanded }, theme, { isError }) {
      const view = new Container();
      if (details?.steps) view.children = progressRows(details, expanded, theme);
      if (isError) view.addChild(new Text(theme.fg("error", oneLine(textOf(content).split("\n")[0] ?? "")), 0, 0));
      return view;
    },
  });
}
