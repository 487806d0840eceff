import type {
  Content,
  FunctionCallingConfigMode,
  FunctionDeclaration,
  GenerationConfig,
  ThinkingConfig,
  ThinkingLevel,
  Tool,
  ToolConfig,
} from "@google/genai";
import type { ModelRequest } from "../../request/request.ts";
import { toolSchema } from "../../request/schema.ts";
import { googleContents, isGemini3 } from "./contents.ts";
import { googleSchema } from "./schema.ts";

interface Body {
  generationConfig: GenerationConfig;
  toolConfig?: ToolConfig;
  tools?: Tool[];
  systemInstruction?: Content;
  contents: Content[];
}

const MODES = { auto: "AUTO", none: "NONE", required: "ANY" };

export function googleBody(request: ModelRequest): Body {
  const { model, options, system } = request;
  const strictness = (model.compat?.supportsStrictMode ?? isGemini3(model.id)) ? "closed" : "none";
  let validated = false;
  const functionDeclarations = request.tools.map((tool): FunctionDeclaration => {
    const { schema, strict } = toolSchema(tool, strictness);
    validated ||= strict;
    return { name: tool.name, description: tool.description, parametersJsonSchema: googleSchema(schema) };
  });
  const { toolChoice = "auto", outputSchema } = options;
  const named = typeof toolChoice === "object";
  const mode = named ? "ANY" : validated && toolChoice === "auto" ? "VALIDATED" : MODES[toolChoice];
  const functionCallingConfig = {
    mode: mode as FunctionCallingConfigMode,
    allowedFunctionNames: named ? [toolChoice.name] : undefined,
  };

  // The contents come last, so that each request begins with the bytes of the one before it.
  return {
    generationConfig: {
      maxOutputTokens: request.maxTokens,
      temperature: options.temperature,
      thinkingConfig: thinkingConfig(request),
      ...(outputSchema && { responseMimeType: "application/json", responseJsonSchema: googleSchema(outputSchema) }),
    },
    ...(functionDeclarations.length > 0 && {
      toolConfig: mode === "AUTO" ? undefined : { functionCallingConfig },
      tools: [{ functionDeclarations }],
    }),
    systemInstruction: system ? { parts: [{ text: system }] } : undefined,
    contents: googleContents(request),
  };
}

/** Gemini 3 and every Pro model always think, so "off" asks them for as little as they allow, and hides it. */
function thinkingConfig({ model, thinking }: ModelRequest): ThinkingConfig | undefined {
  if (!model.reasoning) return undefined;
  const pro = /-pro\b/.test(model.id);
  const gemma = /gemma-?4/i.test(model.id);
  const style = model.compat?.thinkingConfig ?? (isGemini3(model.id) || gemma ? "level" : "budget");
  if (style === "budget") {
    return thinking ? { includeThoughts: true, thinkingBudget: thinking.budget } : { thinkingBudget: pro ? 128 : 0 };
  }
  let level = (thinking?.effort ?? model.thinkingLevelMap?.off ?? "minimal").toUpperCase();
  if (level === "MINIMAL" && (pro || model.thinkingLevelMap?.minimal === null)) level = "LOW";
  if (level === "MEDIUM" && (gemma || /gemini-3-pro/.test(model.id))) level = "HIGH";
  if (level === "LOW" && gemma) level = "MINIMAL";
  return { includeThoughts: !!thinking, thinkingLevel: level as ThinkingLevel };
}
