// One call is one child session. Calls of one reply run side by side, because the tool declares no `effect`.
import { type AgentSessionEvent, type BuildSystemPromptOptions, type ExtensionAPI, Type, textOf } from "rein-agent";
import { Container, Text, TruncatedText } from "rein-agent/tui";
import { oneLine, textResult } from "../support.ts";
import { createChild } from "./child.ts";

interface Progress {
  model: string;
  turns: number;
  cost: number;
  /** The latest of what it said and did, a line each. */
  steps: string[];
  /** The whole transcript, as a session file. */
  file?: string;
}

const DEFAULT_TURNS = 50;
const MOST_AT_ONCE = 8;
const STEPS = { kept: 100, folded: 4, characters: 300 };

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
      const starting = createChild(ctx, {
        model,
        tools,
        prompt,
        active: rein.getActiveTools(),
        settings: rein.getSettings(),
      });
      try {
        const child = await starting;
        child.setSessionName(oneLine(task).slice(0, 80));
        let progress: Progress = {
          model: child.model?.id ?? "",
          turns: 0,
          cost: 0,
          steps: [],
          file: child.sessionFile,
        };

        child.subscribe((event) => {
          const reply = event.type === "message_end" && event.message.role === "assistant" ? event.message : undefined;
          const usage = event.type === "compaction_end" ? event.result?.usage : reply?.usage;
          // Charged as it happens, so that the parent's footer and budget keep up.
          if (usage && child.model) {
            rein.appendUsage({ kind: "subagent", provider: child.model.provider, model: child.model.id, usage });
          }
          const steps = stepsOf(event);
          if (!usage && steps.length === 0) return;
          progress = {
            ...progress,
            turns: progress.turns + (reply ? 1 : 0),
            cost: progress.cost + (usage?.cost.total ?? 0),
            steps: [...progress.steps, ...steps.map((step) => oneLine(step.slice(0, STEPS.characters)))].slice(
              -STEPS.kept,
            ),
          };
          onUpdate?.(textResult(progress.steps.at(-1) ?? "", progress));
        });

        const budget = { maxTurns, maxCost, maxTimeMs: maxSeconds && maxSeconds * 1000 };
        const { ok, text, error } = await child.prompt(task, { signal, budget, expandPromptTemplates: false });
        const report = ok ? text : `The subagent did not finish. ${error}\n${text}`.trim();
        return { ...textResult(report, progress), isError: !ok };
      } finally {
        running--;
        await starting.then(
          (child) => child.close(),
          () => {},
        );
      }
    },

    renderCall: ({ task }, theme, { expanded }) =>
      new (expanded ? Text : TruncatedText)(`${theme.fg("toolTitle", theme.bold("subagent"))} ${oneLine(task)}`, 0, 0),
    renderResult({ details, content }, { expanded }, theme, { isError }) {
      const view = new Container();
      if (details?.steps) {
        const { model, turns, cost, steps, file } = details;
        for (const step of expanded ? steps : steps.slice(-STEPS.folded)) {
          view.addChild(new (expanded ? Text : TruncatedText)(theme.fg("muted", step), 0, 0));
        }
        const facts = [model, `turn ${turns}`, cost > 0 && `$${cost.toFixed(3)}`, expanded && file];
        view.addChild(new Text(theme.fg("dim", facts.filter(Boolean).join(" · ")), 0, 0));
      }
      if (isError) view.addChild(new Text(theme.fg("error", oneLine(textOf(content).split("\n")[0] ?? "")), 0, 0));
      return view;
    },
  });
}

function stepsOf(event: AgentSessionEvent): string[] {
  if (event.type === "tool_execution_start") {
    const subject = Object.values(event.args ?? {}).find((value) => typeof value === "string");
    return [`→ ${event.toolName} ${subject ?? ""}`];
  }
  if (event.type === "tool_execution_end" && event.isError) return [`✗ ${textOf(event.result.content)}`];
  if (event.type !== "message_end" || event.message.role !== "assistant") return [];
  return textOf(event.message.content)
    .split("\n")
    .filter((line) => line.trim());
}
