// What the model is told about the tools that scripts can call.
import type { PendingNamespace, ToolInfo, ToolLoadout, ToolLoadoutChanges } from "rein-agent";
import { firstSentence, isIndirect } from "../tool-search/rank.ts";
import { identifierOf, resultType, signatureOf } from "./signatures.ts";

export interface Presentation {
  /** With `only`, the model reaches the other tools through scripts alone. */
  mode: "on" | "only";
  /** Estimated tokens that may go to the signatures of undeclared tools. */
  inlineBudget: number;
}

export function codemodeSection(
  callable: ToolInfo[],
  pending: PendingNamespace[],
  { mode, inlineBudget }: Presentation,
): string {
  const hidden = mode === "only" ? callable.filter((tool) => !isIndirect(tool)) : [];
  const lines = hidden.map((tool) => signatureOf(tool, "whole"));
  let characters = inlineBudget * 4;
  for (const tool of callable.filter(({ exposure }) => exposure === "codemode")) {
    const signature = signatureOf(tool, "brief");
    if (signature.length <= characters) {
      characters -= signature.length;
      lines.push(signature);
    } else if (!tool.namespace) lines.push(`tools.${identifierOf(tool.name)}`);
  }
  const namespaces = new Map(pending.map(({ namespace }) => [namespace.name, "connecting"]));
  for (const { namespace } of callable.filter(isIndirect)) {
    if (namespace) namespaces.set(namespace.name, firstSentence(namespace.description, 100));
  }
  for (const [name, summary] of namespaces) lines.push(`tools.${identifierOf(name)}__*${summary && `: ${summary}`}`);
  return lines.join("\n");
}

/** Hides the tools that the section lists in their place. Others say what a script gets from them, unless it is text. */
export function loadoutChanges(loadout: ToolLoadout, listed: ReadonlySet<string>): ToolLoadoutChanges {
  const descriptions: Record<string, string> = {};
  for (const tool of loadout.declared) {
    // The description of `codemode` covers Rein's own tools, at a fraction of the tokens.
    if (!tool.outputSchema || ["bash", "powershell", "read"].includes(tool.name)) continue;
    descriptions[tool.name] = `${tool.description}\nIn codemode it gives ${resultType(tool, 2)}.`;
  }
  return { descriptions, hiddenDeclarations: [...listed] };
}
