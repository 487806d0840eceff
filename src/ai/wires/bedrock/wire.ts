import { envVariable } from "../../request/request.ts";
import type { Wire } from "../wire.ts";
import { decoder } from "./decode.ts";
import { encode } from "./encode.ts";
import { statedRegion } from "./endpoint.ts";
import { framing } from "./framing.ts";

export const wire: Wire = {
  encode,
  decoder,
  framing,
  async settings(model, options): Promise<Record<string, string>> {
    const region = !statedRegion(model, options) && (await (await import("./credentials.ts")).profileRegion(options));
    return region ? { AWS_REGION: region } : {};
  },
  async authorize(http, request) {
    if (http.headers.authorization || envVariable(request.options, "AWS_BEDROCK_SKIP_AUTH") === "1") return {};
    return (await import("./credentials.ts")).signedHeaders(http, request);
  },
};
