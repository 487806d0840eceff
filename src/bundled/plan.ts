// The sandbox keeps the workspace read-only. The prompt only tells the model why its writes fail.

import { join } from "node:path";
import { createWriteTool, type ExtensionAPI, type ExtensionContext, getMarkdownTheme, Type } from "rein-agent";
import { Markdown } from "rein-agent/tui";
import { callTitle, lastStored, textResult, withoutControls } from "./support.ts";

const ENTRY = "rein.plan";
const USUAL_FILE = "PLAN.md";
const TOOL = "submit_plan";
const APPROVE = "Approve, and carry it out";
const REVISE = "Ask for changes";
const PLANNING = "Plan mode: the workspace is read-only until /plan approve or /plan off.";
/** Tools that act only through the sandbox, or through other tools. */
const CONFINED = `read write edit grep find ls bash powershell job ask todo subagent codemode tool_search ${TOOL}`;

export default function plan(rein: ExtensionAPI): void {
  let planning = false;
  let file = USUAL_FILE;
  const vouchedFor = new Set(CONFINED.split(" "));

  function apply(on: boolean, ctx: ExtensionContext): void {
    if (on !== planning) ctx.sandbox.setReadOnly(on, { except: [file] });
    planning = on;
    rein.setActiveTools([...rein.getActiveTools().filter((name) => name !== TOOL), ...(on ? [TOOL] : [])]);
    ctx.ui.setStatus("plan", on ? ctx.ui.theme.fg("warning", "plan mode") : undefined);
  }

  const exists = (name: string, ctx: ExtensionContext): Promise<unknown> =>
    ctx.environment.stat(join(ctx.toolCwd, name));

  async function set(on: boolean, ctx: ExtensionContext): Promise<void> {
    if (on && !planning) {
      // The plan is the one file that the model may write before approval, so it is never one that is there already.
      file = USUAL_FILE;
      for (let count = 2; await exists(file, ctx); count++) file = `PLAN-${count}.md`;
    }
    if (on !== planning) rein.appendEntry(ENTRY, { version: 1, planning: on, file });
    apply(on, ctx);
  }

  function restore(ctx: ExtensionContext): void {
    const stored = lastStored<{ planning: boolean; file?: string }>(ctx, ENTRY);
    const named = /^PLAN-\d+\.md$/.exec(stored?.file ?? "")?.[0] ?? USUAL_FILE;
    if (named !== file) apply(false, ctx);
    file = named;
    apply(stored?.planning ?? false, ctx);
  }

  rein.registerFlag("plan", { type: "boolean", description: "Change nothing until you approve a plan" });
  rein.on("session_start", async ({ reason }, ctx) => {
    restore(ctx);
    if (reason === "startup" && rein.getFlag("plan")) await set(true, ctx);
  });
  rein.on("session_tree", (_event, ctx) => restore(ctx));
  // After a reload, this extension may be gone.
  rein.on("session_shutdown", (_event, ctx) => (planning ? ctx.sandbox.setReadOnly(false) : undefined));

  rein.registerCommand("plan", {
    description: "Plan a task with the workspace read-only; /plan approve carries the plan out, /plan off drops it",
    async handler(args, ctx) {
      const typed = args.trim();
      const word = typed.toLowerCase() || (planning ? "off" : "on");
      await ctx.waitForIdle();
      if (word === "approve" && !(await exists(file, ctx))) {
        throw new Error(`There is no ${file} to approve. Ask for a plan, or end plan mode with /plan off.`);
      }
      await set(word !== "off" && word !== "approve", ctx);
      if (word === "approve") return rein.sendUserMessage(`I approve ${file}. Read it as it is now, and carry it out.`);
      // A model may stop without submitting a plan, and then no question shows the way out.
      ctx.ui.notify(planning ? PLANNING : "Plan mode is off.");
      if (word !== "on" && word !== "off") rein.sendUserMessage(typed);
    },
  });

  rein.on("tool_call", async ({ toolName }, ctx) => {
    if (!planning || vouchedFor.has(toolName)) return;
    if (rein.getAllTools().some(({ name, annotations }) => name === toolName && annotations?.readOnlyHint)) return;
    const warning = "It runs outside the sandbox, so it could change files.";
    const allowed = await ctx.ui.confirm(`Allow ${toolName} in plan mode?`, warning, { signal: ctx.signal });
    if (!allowed) return { block: true, reason: `Plan mode does not allow ${toolName}. ${warning}` };
    vouchedFor.add(toolName);
    return undefined;
  });

  rein.registerTool({
    name: TOOL,
    label: "Plan",
    description: "Save your plan in a file and ask the user to approve it.",
    promptGuidelines: [
      `You are in plan mode: the workspace is read-only. Study the task, then call ${TOOL} with the steps, the files that they change, and how to check the result.`,
    ],
    parameters: Type.Object({ markdown: Type.String({ minLength: 1 }) }),
    defaultActive: false,
    effect: "write",
    executionMode: "sequential",
    async execute(id, { markdown }, signal, _onUpdate, ctx) {
      await createWriteTool(ctx.toolCwd).execute(id, { path: file, content: `${markdown.trimEnd()}\n` }, signal);

      const dialog = { signal, blockedKind: "question" } as const;
      const choice = await ctx.ui.select(`The plan is in ${file}.`, [APPROVE, REVISE, "Decide later"], dialog);
      if (choice === APPROVE) {
        await set(false, ctx);
        return textResult(
          `The user approved ${file}, and may have edited it. Plan mode is off: read it and carry it out.`,
        );
      }
      const changes = choice === REVISE && (await ctx.ui.input("What should change?", undefined, dialog));
      if (changes) return textResult(`The user wants the plan changed: ${changes}`);
      return textResult(
        `Saved ${file}. It is not approved yet, so stop here. The user approves it with /plan approve.`,
      );
    },
    renderCall: ({ markdown }, theme) =>
      new Markdown(`${callTitle(theme, "plan")}\n\n${withoutControls(markdown)}`, 0, 0, getMarkdownTheme()),
  });
}
