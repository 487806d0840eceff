import { type ExtensionAPI, type ExtensionFactory, highlightCode, printable } from "rein-agent";
import { Text } from "rein-agent/tui";
import type { TUnsafe } from "typebox";
import { callTitle } from "../support.ts";
import { isIndirect } from "../tool-search/rank.ts";
import { codemodeSection, loadoutChanges, type Presentation } from "./prompt.ts";
import { identifierOf } from "./signatures.ts";

export interface CodemodeExtensionOptions extends Partial<Presentation> {
  /** `false` leaves the `models` global out of scripts. */
  models?: boolean;
  /** Start with the tool switched on. */
  active?: boolean;
}

const DESCRIPTION = `Run an async JavaScript function body that calls tools: \`await tools.NAME(args)\`. You see only what it returns or gives to text() or image(). No Node, network or timers. Look up signatures first: \`return await api("tool, namespace or keywords")\`. bash gives {output, exit_code}. store(key, value) and load(key) keep JSON.`;

const SHOWN_LINES = 10;

const parameters = {
  type: "object",
  properties: { code: { type: "string" } },
  required: ["code"],
} as unknown as TUnsafe<{ code: string }>;

/** A script that looks tools up, or computes their names, may reach any of them. */
const LOOKS_AROUND = /\b(api|searchTools|describeTool|describeNamespace|ALL_TOOLS)\b|\btools\s*[[)]/;

/** Registers `codemode`, inactive: the model's script calls other tools, and only what it prints comes back. */
export function createCodemodeExtension(options: CodemodeExtensionOptions = {}): ExtensionFactory {
  return (api) => {
    /** The declared tools that the current prompt lists for scripts instead. */
    let listed = new Set<string>();

    api.registerTool({
      name: "codemode",
      label: "Codemode",
      description: DESCRIPTION,
      parameters,
      defaultActive: options.active ?? false,
      exposure: "model-only",
      // Nothing says in advance what a script reads or writes.
      executionMode: "sequential",
      reachesTools: ({ code }) =>
        LOOKS_AROUND.test(String(code)) ? "all" : (String(code).match(/(?<=\btools\s*\.)[\w$.]+/g) ?? []),
      prepareLoadout: (loadout) => loadoutChanges(loadout, listed),
      directCallError: (name, loadout) =>
        loadout.callable.some((tool) => tool.name === name)
          ? `Call ${name} from a codemode script: await tools.${identifierOf(name)}(args)`
          : undefined,
      renderCall({ code = "" }, theme, { expanded }) {
        const lines = printable(String(code)).trim().split("\n");
        const shown = expanded ? lines : lines.slice(0, SHOWN_LINES);
        const more = lines.length > shown.length ? [theme.fg("dim", `… ${lines.length} lines in all`)] : [];
        const title = callTitle(theme, "codemode");
        return new Text([title, ...highlightCode(shown.join("\n"), "javascript"), ...more].join("\n"), 0, 0);
      },
      async execute(callId, { code }, signal, onUpdate, ctx) {
        const { executeScript } = await import("./execute.ts");
        return executeScript({ api, ctx, callId, code, signal, onUpdate, models: options.models ?? true });
      },
    });

    api.on("before_agent_start", ({ systemPromptOptions }) => {
      const active = api.getActiveTools();
      if (!active.includes("codemode")) return;
      const { codemode } = api.getSettings();
      const { mode = codemode?.mode ?? "on", inlineBudget = codemode?.inlineBudget ?? 0 } = options;
      const declared = api.getAllTools().filter(({ name, exposure }) => exposure === "direct" && active.includes(name));
      const callable = [...declared, ...api.getAllTools().filter(isIndirect)];
      const section = codemodeSection(callable, api.getPendingNamespaces(), { mode, inlineBudget });
      if (section) systemPromptOptions.sections.codemode = section;
      listed = new Set(mode === "only" ? declared.map(({ name }) => name) : []);
      api.setActiveTools(active);
    });
  };
}

/** As a feature that the user has switched on, the tool starts active. */
export default function codemode(api: ExtensionAPI): ReturnType<ExtensionFactory> {
  return createCodemodeExtension({ active: true })(api);
}
