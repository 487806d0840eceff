// What a script's calls do on Rein's side.
import {
  type AgentToolUpdateCallback,
  type BashToolDetails,
  type ExtensionAPI,
  type ExtensionToolContext,
  messageOf,
  type ToolInfo,
  textOf,
  within,
} from "rein-agent";
import type { Model } from "rein-agent/ai";
import { textResult } from "../support.ts";
import {
  apiText,
  describeNamespace,
  isCalled,
  plain,
  type Query,
  searchTools,
  summaryOf,
  toolsNamed,
} from "./lookup.ts";
import { identifierOf, signatureOf } from "./signatures.ts";
import type { CodemodeNestedCall, CodemodeToolDetails } from "./types.ts";

export interface ScriptCall {
  api: ExtensionAPI;
  ctx: ExtensionToolContext;
  callId: string;
  code: string;
  signal?: AbortSignal;
  onUpdate?: AgentToolUpdateCallback<CodemodeToolDetails>;
  models: boolean;
}

type Functions = Record<string, (...args: any[]) => unknown>;

const NAMESPACE_WAIT_MS = 60_000;
const RECORDED_CALLS = 256;

export function callableTools({ api, ctx }: ScriptCall): ToolInfo[] {
  const names = new Set(ctx.tools.map(({ name }) => name));
  return api.getAllTools().filter(({ name }) => names.has(name));
}

/** The functions behind a script's globals. `calls` gathers the tool calls, and `signal` cancels them. */
export function scriptFunctions(script: ScriptCall, calls: CodemodeNestedCall[], signal: AbortSignal): Functions {
  const { api, ctx, callId, onUpdate } = script;

  /** The tools, once any namespace that `name` refers to has registered its own. */
  async function toolsFor(name = ""): Promise<ToolInfo[]> {
    for (const { namespace, ready } of api.getPendingNamespaces()) {
      if (!isCalled(namespace, name) && !plain(name).startsWith(plain(namespace.name))) continue;
      const outcome = ready.then(() => "").catch((error) => `${namespace.name} failed: ${messageOf(error)}`);
      const problem = await within(NAMESPACE_WAIT_MS, outcome, signal);
      if (problem === undefined) throw new Error(`${namespace.name} is still connecting. Try again later.`);
      if (problem) throw new Error(problem);
    }
    return callableTools(script);
  }

  async function callTool(spelt: string, args: unknown): Promise<unknown> {
    const { name, outputSchema } =
      ctx.tools.find((tool) => tool.name === spelt) ?? oneTool(await toolsFor(spelt), spelt);
    const id = `${callId}/${calls.length + 1}`;
    const call: CodemodeNestedCall = { id, name, args: JSON.stringify(args ?? {}).slice(0, 200), status: "running" };
    const recorded = calls.length < RECORDED_CALLS && calls.push(call);
    const report = (): void => {
      if (!recorded || signal.aborted) return;
      const latest = calls.slice(-5).map((call) => `${call.name} ${call.args.slice(0, 60)}: ${call.status}`);
      onUpdate?.(textResult(latest.join("\n"), { calls: structuredClone(calls) }));
    };
    report();
    const { result, isError, durationMs } = await ctx.executeTool(name, args, { signal });
    const text = textOf(result.content);
    const status = signal.aborted ? "cancelled" : isError ? "error" : "ok";
    Object.assign(call, { status, durationMs }, isError && { error: text.slice(0, 200) });
    report();
    if (outputSchema && result.structuredContent !== undefined) return result.structuredContent;
    // A script that went on would take a command that has not ended for one that has passed.
    if (isError || (result.details as BashToolDetails | undefined)?.isInBackground) throw new Error(text);
    return text;
  }

  return {
    tool: callTool,
    async api(...asked: (string | Query)[]) {
      const answers = (asked.length ? asked : [{}]).map(async (one: string | Query) =>
        apiText(await toolsFor(typeof one === "string" ? one : one.namespace), one),
      );
      const texts = await Promise.all(answers);
      const connecting = api.getPendingNamespaces().map(({ namespace }) => `${namespace.name} is still connecting.`);
      return [...texts, ...connecting].join("\n\n");
    },
    searchTools: async (query: string, options?: Query) =>
      searchTools(await toolsFor(options?.namespace), { ...options, query }).map(summaryOf),
    async describeTool(name: string) {
      const [tool] = toolsNamed(await toolsFor(name), name);
      return tool && signatureOf(tool, "whole");
    },
    describeNamespace: async (name: string) => describeNamespace(await toolsFor(name), name),
    ...(script.models && modelFunctions(ctx)),
  };
}

function oneTool(tools: ToolInfo[], name: string): ToolInfo {
  const named = toolsNamed(tools, name);
  if (named.length === 1 && named[0]) return named[0];
  const near = (named.length ? named : searchTools(tools, { query: name, limit: 3 })).map((tool) =>
    identifierOf(tool.name),
  );
  throw new Error(`Scripts have no tool ${name}.${near.length ? ` The nearest: ${near.join(", ")}.` : ""}`);
}

function modelFunctions({ modelRegistry: registry }: ExtensionToolContext): Functions {
  // A model's headers and address may hold a key.
  const withoutSecrets = ({ headers: _, baseUrl: __, ...rest }: Model): object => rest;
  return {
    "models.getModelsOfType": (type, provider) => registry.getModelsOfType(type, provider).map(withoutSecrets),
    "models.getAvailableOfType": async (type, provider) =>
      (await registry.getAvailableOfType(type, provider)).map(withoutSecrets),
    "models.getModelOfType"(type, provider, id) {
      const model = registry.getModelOfType(type, provider, id);
      return model && withoutSecrets(model);
    },
    "models.classify": () => registry.classify(),
    "models.generateImages": () => registry.generateImages(),
  };
}
