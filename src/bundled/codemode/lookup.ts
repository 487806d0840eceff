// How scripts find tools. Models spell names as other harnesses taught them, so case and punctuation do not count.
import type { ToolInfo, ToolNamespace } from "rein-agent";
import { firstSentence, rankTools } from "../tool-search/rank.ts";
import { fullDescription, identifierOf, signatureOf } from "./signatures.ts";

export type Query = { query?: string; namespace?: string; limit?: number };
export type ToolSummary = { name: string; description: string };

const NAMESPACE_CHARACTERS = 6000;
const INSTRUCTION_CHARACTERS = 1500;

export const plain = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

export const isCalled = (namespace: ToolNamespace, name: string): boolean =>
  [namespace.name, ...(namespace.aliases ?? [])].some((known) => plain(known) === plain(name));

export const summaryOf = (tool: ToolInfo): ToolSummary => ({
  name: identifierOf(tool.name),
  description: fullDescription(tool),
});

/** The tool of that name, or else those whose name, whole or after their namespace's, is spelt like it. */
export function toolsNamed(tools: ToolInfo[], name: string): ToolInfo[] {
  const local = (tool: ToolInfo): string => tool.name.slice(tool.namespace?.name.length);
  const tests: ((tool: ToolInfo) => boolean | undefined)[] = [
    (tool) => tool.name === name,
    (tool) => identifierOf(tool.name) === name,
    (tool) => plain(tool.name) === plain(name),
    (tool) => tool.namespace?.aliases?.some((alias) => plain(alias + local(tool)) === plain(name)),
  ];
  for (const test of tests) if (tools.some(test)) return tools.filter(test);
  return [];
}

function inNamespace(tools: ToolInfo[], name: string | undefined): ToolInfo[] {
  return name === undefined ? tools : tools.filter(({ namespace }) => namespace && isCalled(namespace, name));
}

export function searchTools(tools: ToolInfo[], { query = "", namespace, limit }: Query): ToolInfo[] {
  return rankTools(inNamespace(tools, namespace), query, limit);
}

export function describeNamespace(tools: ToolInfo[], name: string): object | undefined {
  const members = inNamespace(tools, name);
  const { aliases: _, ...namespace } = members[0]?.namespace ?? {};
  return members.length ? { ...namespace, tools: members.map((tool) => identifierOf(tool.name)) } : undefined;
}

function namespaceText(members: ToolInfo[]): string {
  const { name, instructions = "" } = members[0]?.namespace ?? {};
  const advice =
    instructions.length > INSTRUCTION_CHARACTERS ? `Instructions: describeNamespace("${name}")` : instructions;
  const signatures = members.map((tool) => signatureOf(tool, "brief")).join("\n");
  const names = `Ask api() for the signatures of: ${members.map((tool) => identifierOf(tool.name)).join(", ")}`;
  return [advice, signatures.length > NAMESPACE_CHARACTERS ? names : signatures].filter(Boolean).join("\n\n");
}

/** The answer to one argument of `api()`. */
export function apiText(tools: ToolInfo[], asked: string | Query): string {
  if (typeof asked === "string") {
    if (inNamespace(tools, asked).length) return apiText(tools, { namespace: asked });
    const named = toolsNamed(tools, asked);
    const found = named.length ? named : tools.filter(({ name }) => name.endsWith(`__${identifierOf(asked)}`));
    if (!found.length || found.length > 5) return apiText(tools, { query: asked });
    return found.map((tool) => signatureOf(tool, "whole")).join("\n");
  }
  const { query, namespace, limit = 6 } = asked;
  const members = inNamespace(tools, namespace);
  if (namespace !== undefined && !members.length) return `There is no namespace ${namespace}.`;
  if (!query) return namespaceText(namespace ? members : tools.map((tool) => ({ ...tool, namespace: undefined })));
  const lines = rankTools(members, query, limit).map((tool, rank) =>
    rank < 2
      ? signatureOf(tool, tool.description.length > 600 ? "brief" : "whole")
      : `tools.${identifierOf(tool.name)}: ${firstSentence(tool.description)}`,
  );
  return lines.join("\n") || `No tool matches "${query}".`;
}
