import type { Model } from "../../protocol/model.ts";
import type { Context, StreamOptions } from "../../protocol/stream.ts";
import { messageOf } from "../../protocol/text.ts";
import { AssistantMessageEventStream } from "../event-stream.ts";
import { Reply } from "../reply/reply.ts";
import { type ModelRequest, prepareRequest } from "../request/request.ts";
import { type Engine, withEngine } from "./engine.ts";
import { chatHistory } from "./history.ts";
import type { Progress } from "./model.ts";
import { grammarSchema, withoutNulls } from "./schema.ts";

/** The least room for an answer that is worth starting with. */
const MIN_ROOM = 64;

export function streamLocal(
  model: Model,
  context: Context,
  options: StreamOptions,
  onProgress: (progress: Progress) => void = () => {},
): AssistantMessageEventStream {
  const stream = new AssistantMessageEventStream();
  const reply = new Reply(model, (event) => stream.push(event));
  const request = prepareRequest(model, context, options);
  withEngine(model, onProgress, options.signal, (engine) => generate(engine, request, reply)).catch((error) => {
    if (options.signal?.aborted) reply.fail("aborted", "Request was aborted");
    else reply.fail("error", messageOf(error), { retryable: false });
  });
  return stream;
}

async function generate({ llama, chat }: Engine, request: ModelRequest, reply: Reply): Promise<void> {
  const { toolChoice, outputSchema, signal, temperature = 0 } = request.options;
  const tools = request.tools.filter(({ name }) =>
    typeof toolChoice === "object" ? name === toolChoice.name : toolChoice !== "none" && !outputSchema,
  );
  const schemas = new Map(tools.map(({ name, parameters }) => [name, parameters as Record<string, any>]));
  const functions = Object.fromEntries(
    tools.map(({ name, description, parameters }) => [name, { description, params: grammarSchema(parameters) }]),
  );
  const calls = Object.entries(functions).map(([name, { params }]) => ({
    type: "object",
    properties: { functionName: { const: name }, params },
  }));
  const mustCall = calls.length > 0 && (toolChoice === "required" || typeof toolChoice === "object");
  const shape = mustCall ? { oneOf: calls } : outputSchema && grammarSchema(outputSchema);
  const constraint = shape ? { grammar: await llama.createGrammarForJsonSchema(shape) } : calls[0] && { functions };

  const history = chatHistory(request);
  const state = chat.chatWrapper.generateContextState({ chatHistory: history, availableFunctions: functions });
  const promptTokens = state.contextText.tokenize(chat.model.tokenizer).length;
  const room = chat.context.contextSize - promptTokens - MIN_ROOM;
  // node-llama-cpp would silently drop the oldest messages. The session compacts instead.
  if (room < MIN_ROOM) {
    throw new Error(`The prompt of ${promptTokens} tokens exceeds the context window of ${chat.context.contextSize}.`);
  }

  const { tokenMeter } = chat.sequence;
  const before = tokenMeter.getState();
  reply.start();
  const { response, functionCalls, metadata } = await chat.generateResponse(history, {
    ...constraint,
    signal,
    temperature,
    maxTokens: Math.min(request.maxTokens, room),
    // Code repeats itself, and an edit must repeat the file exactly.
    repeatPenalty: false,
    onResponseChunk({ segmentType, text }: { segmentType?: string; text: string }) {
      if (segmentType === "thought") reply.thinking(text);
      else if (!shape) reply.text(text);
    },
  });
  const isCut = metadata.stopReason === "maxTokens";
  if (outputSchema && !mustCall) {
    reply.text(isCut ? response : JSON.stringify(withoutNulls(JSON.parse(response), outputSchema)));
  }
  for (const { functionName, params } of mustCall && !isCut ? [JSON.parse(response)] : (functionCalls ?? [])) {
    reply.callArguments(reply.startCall(undefined, functionName), withoutNulls(params, schemas.get(functionName)));
  }
  const { usedInputTokens, usedOutputTokens: output } = tokenMeter.diff(before);
  const input = Math.min(usedInputTokens + 1, promptTokens);
  reply.count({ input, output, cacheRead: promptTokens - input });
  reply.finish(isCut ? "length" : "stop");
}
