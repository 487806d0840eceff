import type { ImageContent } from "../../protocol/messages.ts";
import { ProviderFailure } from "../failure.ts";
import { envVariable, type ModelRequest } from "../request/request.ts";
import { bearer, hostOf, joinUrl, type WireHeaders } from "./wire.ts";

// What OpenAI's two wires, chat and Responses, have in common.

export const dataUrl = (image: ImageContent): string => `data:${image.mimeType};base64,${image.data}`;

/** Where a request goes, and the name that the model has there. On Azure both come from the user's resource. */
export function endpoint(
  { model, options }: ModelRequest,
  path: string,
): { url: string; headers: WireHeaders; id: string } {
  if (model.api !== "azure-openai-responses" && model.provider !== "azure") {
    return { url: joinUrl(model.baseUrl, path), headers: bearer(options.apiKey), id: model.id };
  }
  const setting = (name: string): string | undefined => envVariable(options, `AZURE_OPENAI_${name}`);
  const resource = setting("RESOURCE_NAME");
  let base = setting("BASE_URL") ?? (resource ? `https://${resource}.openai.azure.com` : model.baseUrl);
  if (!base)
    throw new ProviderFailure("Azure needs your resource. Set AZURE_OPENAI_BASE_URL or AZURE_OPENAI_RESOURCE_NAME.");
  if (hostOf(base).endsWith(".azure.com")) {
    base = base.trim().replace(/^(\w+:\/\/[^/]+)(\/openai(\/v1(\/responses)?)?)?\/?(\?.*)?$/, "$1/openai/v1");
  }
  const versioned = path === "/responses" && !base.includes("api-version=");
  const query = versioned ? `?api-version=${encodeURIComponent(setting("API_VERSION") ?? "v1")}` : "";
  const pairs = (setting("DEPLOYMENT_NAME_MAP") ?? "")
    .split(",")
    .map((pair) => pair.split("=").map((name) => name.trim()));
  const id = pairs.find(([name]) => name === model.id)?.[1] || model.id;
  return { url: joinUrl(base, path + query), headers: { "api-key": options.apiKey }, id };
}
