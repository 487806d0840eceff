import { tryJson } from "../../../protocol/json.ts";
import { ProviderFailure } from "../../failure.ts";
import type { ModelRequest } from "../../request/request.ts";
import { bearer, joinUrl, type Wire, type WireRequest } from "../wire.ts";
import { decoder } from "./decode.ts";
import { responsesBody, sessionHeaders } from "./encode.ts";

/** A ChatGPT access token is a JWT that names the account. */
function accountOf(token = ""): string | undefined {
  const claims = tryJson(Buffer.from(token.split(".")[1] ?? "", "base64url").toString());
  return claims?.["https://api.openai.com/auth"]?.chatgpt_account_id;
}

/** Responses as a ChatGPT plan serves it: with `instructions` required, and no limits or sampling of one's own. */
function encode(request: ModelRequest): WireRequest {
  const { model, options } = request;
  const account = accountOf(options.apiKey);
  if (!account && model.baseUrl.startsWith("https://chatgpt.com/")) {
    throw new ProviderFailure(`${model.provider} takes a ChatGPT sign-in, not an API key. Sign in with /login.`);
  }
  return {
    url: joinUrl(model.baseUrl.replace(/(\/codex(\/responses)?)?\/*$/, ""), "/codex/responses"),
    headers: {
      ...bearer(options.apiKey),
      ...sessionHeaders(request),
      accept: "text/event-stream",
      "chatgpt-account-id": account,
      originator: "rein",
    },
    body: responsesBody(request, {
      instructions: request.system || "Answer the user.",
      max_output_tokens: undefined,
      temperature: undefined,
      prompt_cache_retention: undefined,
      prompt_cache_options: undefined,
    }),
  };
}

export const wire: Wire = { encode, decoder };
