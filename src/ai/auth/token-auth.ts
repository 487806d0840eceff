import { VERSION } from "../../disk/version.ts";
import type { ModelAuth } from "./types.ts";

/** How a built-in provider takes an OAuth access token. */
export function tokenAuth(provider: string, token: string): ModelAuth {
  if (provider === "anthropic") return { apiKey: token, headers: bearerOnly(token) };
  if (provider !== "github-copilot") return { apiKey: token };
  // A Copilot session token names the host that serves its plan.
  const host = /(?:^|;)proxy-ep=proxy\.([\w.-]+)/.exec(token)?.[1];
  return { apiKey: token, headers: { "editor-version": `Rein/${VERSION}` }, baseUrl: host && `https://api.${host}` };
}

export const bearerOnly = (token: string): ModelAuth["headers"] => ({
  authorization: `Bearer ${token}`,
  "x-api-key": null,
});

const NOT_ON_A_PLAN = ["max_output_tokens", "metadata", "prompt_cache_retention", "temperature", "top_p", "user"];

/** A ChatGPT plan refuses some fields of the Responses API, and takes tools only as an item of the input. */
export function forChatGptPlan(payload: any): unknown {
  const { tools, ...body } = payload;
  for (const field of NOT_ON_A_PLAN) delete body[field];
  const input = body.input.map((item: any) => (item.role === "system" ? { ...item, role: "developer" } : item));
  return { ...body, input: tools?.length ? [{ type: "additional_tools", role: "developer", tools }, ...input] : input };
}
