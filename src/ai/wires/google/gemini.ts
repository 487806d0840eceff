import { joinUrl, type Wire } from "../wire.ts";
import { decoder } from "./decode.ts";
import { googleBody } from "./encode.ts";

export const wire: Wire = {
  decoder,
  encode(request) {
    const { model, options } = request;
    const name = encodeURIComponent(model.id.replace(/^models\//, ""));
    const url = joinUrl(model.baseUrl, `/models/${name}:streamGenerateContent?alt=sse`);
    return { url, headers: { "x-goog-api-key": options.apiKey }, body: googleBody(request) };
  },
};
