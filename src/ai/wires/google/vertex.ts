import { ProviderFailure } from "../../failure.ts";
import { envVariable, type ModelRequest } from "../../request/request.ts";
import { joinUrl, type Wire } from "../wire.ts";
import { decoder } from "./decode.ts";
import { googleBody } from "./encode.ts";

function projectOf({ options }: ModelRequest): string {
  const project = envVariable(options, "GOOGLE_CLOUD_PROJECT") ?? envVariable(options, "GCLOUD_PROJECT");
  if (project) return project;
  throw new ProviderFailure(
    "Vertex AI needs a project. Set GOOGLE_CLOUD_PROJECT, or use a key in GOOGLE_CLOUD_API_KEY.",
  );
}

/** An API key stands for its project, so its address names neither a project nor a place. */
function urlOf(request: ModelRequest): string {
  const { model, options } = request;
  const location = options.apiKey ? "global" : (envVariable(options, "GOOGLE_CLOUD_LOCATION") ?? "global");
  if (!/^[a-z\d-]+$/.test(location))
    throw new ProviderFailure(`GOOGLE_CLOUD_LOCATION is "${location}", which is no location.`);
  const regional = location.includes("-")
    ? `${location}-aiplatform.googleapis.com`
    : `aiplatform.${location}.rep.googleapis.com`;
  const standard = `https://${location === "global" ? "aiplatform.googleapis.com" : regional}`;
  const base = model.baseUrl && !model.baseUrl.includes("{location}") ? model.baseUrl : standard;
  const version = /\/v\d\w*(\/|$)/.test(base) ? "" : "/v1";
  const scope = options.apiKey ? "" : `/projects/${encodeURIComponent(projectOf(request))}/locations/${location}`;
  return joinUrl(
    base,
    `${version}${scope}/publishers/google/models/${encodeURIComponent(model.id)}:streamGenerateContent?alt=sse`,
  );
}

export const wire: Wire = {
  decoder,
  encode: (request) => ({
    url: urlOf(request),
    headers: { "x-goog-api-key": request.options.apiKey },
    body: googleBody(request),
  }),
  async authorize({ headers }, request) {
    if (request.options.apiKey || headers.authorization) return {};
    const { cloudHeaders } = await import("./credentials.ts");
    return cloudHeaders(projectOf(request), envVariable(request.options, "GOOGLE_APPLICATION_CREDENTIALS"));
  },
};
