import type { Model } from "../../../protocol/model.ts";
import type { StreamOptions } from "../../../protocol/stream.ts";
import { ProviderFailure } from "../../failure.ts";
import { envVariable, type ModelRequest } from "../../request/request.ts";

const STANDARD_HOST = /^https:\/\/bedrock-runtime\.([a-z\d-]+)\.amazonaws\.com\/?$/;

export function bearerToken(options: StreamOptions): string | undefined {
  return options.apiKey || envVariable(options, "AWS_BEARER_TOKEN_BEDROCK");
}

/** The region that the model's ARN or the environment names, if either does. */
export function statedRegion(model: Model, options: StreamOptions): string | undefined {
  const ofArn = /^arn:[\w-]+:bedrock:([a-z\d-]+):/.exec(model.id)?.[1];
  return ofArn ?? envVariable(options, "AWS_REGION") ?? envVariable(options, "AWS_DEFAULT_REGION");
}

export function regionOf({ model, options }: ModelRequest): string {
  const region =
    statedRegion(model, options) ?? /bedrock-runtime[\w-]*\.([a-z\d-]+)\./.exec(model.baseUrl)?.[1] ?? "us-east-1";
  if (/^[a-z\d-]+$/.test(region)) return region;
  throw new ProviderFailure(`The AWS region is "${region}", which is no region. Check AWS_REGION.`);
}

/** A baseUrl of AWS's standard form only suggests a region; any other is used as it stands. */
export function endpointOf(request: ModelRequest): string {
  const { model, options } = request;
  if (model.baseUrl && !STANDARD_HOST.test(model.baseUrl)) return model.baseUrl;
  const override = envVariable(options, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME") ?? envVariable(options, "AWS_ENDPOINT_URL");
  return override ?? `https://bedrock-runtime.${regionOf(request)}.amazonaws.com`;
}
