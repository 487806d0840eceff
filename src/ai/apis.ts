import type { Api, Model } from "../protocol/model.ts";
import type { Context, StreamOptions } from "../protocol/stream.ts";
import type { AssistantMessageEventStream } from "./event-stream.ts";
import { streamModel } from "./stream.ts";

export type StreamFunction<Wire extends Api = Api, Options extends StreamOptions = StreamOptions> = (
  model: Model<Wire>,
  context: Context,
  options?: Options,
) => AssistantMessageEventStream;

export type ProviderStreams = Record<"stream" | "streamSimple", StreamFunction>;

/** A built-in wire by itself, for a provider of an extension's that forwards to it whatever its models' `api` says. */
const streamsOf = (api: Api) => (): ProviderStreams => {
  const stream: StreamFunction = (model, context, options) => streamModel({ ...model, api }, context, options);
  return { stream, streamSimple: stream };
};

export const anthropicMessagesApi = streamsOf("anthropic-messages");
export const azureOpenAIResponsesApi = streamsOf("azure-openai-responses");
export const bedrockConverseStreamApi = streamsOf("bedrock-converse-stream");
export const googleGenerativeAIApi = streamsOf("google-generative-ai");
export const googleVertexApi = streamsOf("google-vertex");
export const mistralConversationsApi = streamsOf("mistral-conversations");
export const openAICodexResponsesApi = streamsOf("openai-codex-responses");
export const openAICompletionsApi = streamsOf("openai-completions");
export const openAIResponsesApi = streamsOf("openai-responses");

export const { stream: streamAnthropic, streamSimple: streamSimpleAnthropic } = anthropicMessagesApi();
export const { stream: streamAzureOpenAIResponses, streamSimple: streamSimpleAzureOpenAIResponses } =
  azureOpenAIResponsesApi();
export const { stream: streamGoogle, streamSimple: streamSimpleGoogle } = googleGenerativeAIApi();
export const { stream: streamGoogleVertex, streamSimple: streamSimpleGoogleVertex } = googleVertexApi();
export const { stream: streamMistral, streamSimple: streamSimpleMistral } = mistralConversationsApi();
export const { stream: streamOpenAICodexResponses, streamSimple: streamSimpleOpenAICodexResponses } =
  openAICodexResponsesApi();
export const { stream: streamOpenAICompletions, streamSimple: streamSimpleOpenAICompletions } = openAICompletionsApi();
export const { stream: streamOpenAIResponses, streamSimple: streamSimpleOpenAIResponses } = openAIResponsesApi();
