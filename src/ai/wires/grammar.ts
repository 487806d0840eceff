import type { Tool } from "../../protocol/tools.ts";
import { ProviderFailure } from "../failure.ts";
import type { ModelRequest } from "../request/request.ts";
import { objectSchema } from "../request/schema.ts";

/** OpenAI's custom tools take free text held to a grammar. To everyone else that text is the tool's one argument. */
export interface Grammar {
  syntax: "lark" | "regex";
  definition: string;
  argument: string;
}

function grammarOf({ name, parameters, constrainedSampling: wish }: Tool): Grammar | undefined {
  const { openai_lark: lark, openai_regex: regex } = wish && wish.type === "grammar" ? wish.variants : {};
  const definition = lark ?? regex;
  if (!definition) return undefined;
  const { required: [argument, ...others] = [], properties } = objectSchema(parameters);
  if (!others.length && properties[argument]?.type === "string")
    return { syntax: lark ? "lark" : "regex", definition, argument };
  throw new ProviderFailure(`The tool ${name} has a grammar, so it must have exactly one required argument, a string.`);
}

/** By tool name. Empty unless the model takes custom tools. */
export function grammarsOf({ model, tools, laterTools }: ModelRequest): Map<string, Grammar> {
  const grammars = new Map<string, Grammar>();
  for (const tool of model.compat?.supportsOpenAIGrammarTools ? [...tools, ...laterTools] : []) {
    const grammar = grammarOf(tool);
    if (grammar) grammars.set(tool.name, grammar);
  }
  return grammars;
}

/** The pieces that turn streamed free text into the JSON of a call's arguments. */
export const textArgument = {
  open: (grammar: Grammar | undefined): string => `{${JSON.stringify(grammar?.argument ?? "input")}:"`,
  piece: (text = ""): string => JSON.stringify(text).slice(1, -1),
  close: '"}',
};
