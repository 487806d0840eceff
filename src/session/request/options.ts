import type { ModelRequestOptions } from "../../ai/models/types.ts";
import type { Needs } from "../host.ts";

type OptionsHost = Needs<"log" | "settings" | "hooks" | "mask">;

/** Adds the session's settings and provider hooks to the options of a request. */
export function requestOptions(session: OptionsHost, own: ModelRequestOptions = {}): ModelRequestOptions {
  const { settings, log } = session;
  const retry = settings.getProviderRetrySettings();
  const proxy = settings.get("httpProxy");
  return {
    sessionId: log.getSessionId(),
    thinkingBudgets: settings.getThinkingBudgets(),
    ...retry,
    timeoutMs: retry.timeoutMs ?? settings.getHttpIdleTimeoutMs(),
    ...own,
    ...(proxy && { env: { http_proxy: proxy, https_proxy: proxy, ...own.env } }),
    ...providerHooks(session, own),
  };
}

/** A callback makes the wire do more work, so there is one only where a handler listens. The caller's own runs last. */
function providerHooks({ hooks, mask }: OptionsHost, own: ModelRequestOptions): ModelRequestOptions {
  const options: ModelRequestOptions = {};
  if (hooks.has("before_provider_headers")) {
    options.transformHeaders = async (assembled) => {
      const headers = { ...assembled };
      await hooks.emit({ type: "before_provider_headers", headers });
      return own.transformHeaders?.(headers) ?? headers;
    };
  }
  if (hooks.has("before_provider_request")) {
    options.onPayload = async (original, model) => {
      const masked = (await import("../hooks/mask-payload.ts")).maskForPayload(original, mask);
      const payload = masked((await hooks.emit({ type: "before_provider_request", payload: original })) ?? original);
      return (await own.onPayload?.(payload, model)) ?? payload;
    };
  }
  if (hooks.has("after_provider_response")) {
    options.onResponse = async (response, model) => {
      await hooks.emit({ type: "after_provider_response", status: response.status, headers: response.headers });
      await own.onResponse?.(response, model);
    };
  }
  if (hooks.has("provider_stream_event")) {
    options.onProviderStreamEvent = async (data, model) => {
      await hooks.emit({
        type: "provider_stream_event",
        provider: model.provider,
        api: model.api,
        model: model.id,
        data,
      });
      await own.onProviderStreamEvent?.(data, model);
    };
  }
  return options;
}
