import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { ModelRuntime } from "../../src/ai/models/runtime.ts";
import { scriptedModel } from "../../src/testing/scripted-model.ts";
import { scratch } from "../support/scratch.ts";

export const HI = { messages: [{ role: "user", content: "hi", timestamp: 1 }] };
export const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/** A runtime on an agent folder of its own, which sees only the variables in `env`. */
export function runtimeWith({ providers, auth, env = {}, files, ...options } = {}) {
  const agentDir = scratch({ "models.json": { providers: providers ?? {} }, "auth.json": auth ?? {}, ...files });
  return Object.assign(new ModelRuntime({ agentDir, env, ...options }), { agentDir });
}

export async function answering(script = "ok", options = {}) {
  const server = await scriptedModel(script, options);
  onTestFinished(server.close);
  return { ...server, baseUrl: server.model.baseUrl };
}

/** `handle` returns a JSON body, `[status, body]`, or nothing after writing the response itself. */
export async function serve(handle) {
  const server = createServer(async (request, response) => {
    const answer = await handle(request, await text(request), response);
    if (answer === undefined) return;
    const [status, body] = typeof answer[0] === "number" ? answer : [200, answer];
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** An OAuth server that checks PKCE, the client and the redirect, and lets each code and refresh token work once. */
export async function oauthServer({ scope, beforeRefresh } = {}) {
  const grants = new Map();
  const state = { issued: 0, polls: 0, refreshes: 0, refreshToken: "refresh-0", down: false, authorized: [] };
  const invalid = [400, { error: "invalid_grant" }];
  function issue() {
    state.refreshToken = `refresh-${++state.issued}`;
    return { access_token: `access-${state.issued}`, refresh_token: state.refreshToken, expires_in: 3600, scope };
  }
  function redeem({ code, code_verifier = "", redirect_uri, client_id }) {
    const grant = grants.get(code);
    grants.delete(code);
    const challenge = createHash("sha256").update(code_verifier).digest("base64url");
    return grant?.code_challenge === challenge && grant.redirect_uri === redirect_uri && grant.client_id === client_id;
  }
  const url = await serve(async (request, body, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://server");
    const fields = body.startsWith("{") ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body));
    if (pathname === "/authorize") {
      const query = Object.fromEntries(searchParams);
      const back = new URL(query.redirect_uri ?? query.callback_url);
      state.authorized.push({ ...query });
      if (query.client_id === "dynamic_agent_client") {
        query.client_id = "issued-client";
        back.searchParams.set("client_id", query.client_id);
      }
      grants.set("the-code", query);
      back.searchParams.set("code", "the-code");
      if (query.state) back.searchParams.set("state", query.state);
      return void response.writeHead(302, { location: back.href }).end();
    }
    if (pathname === "/keys") return redeem(fields) ? { key: "sk-or-issued" } : invalid;
    const device = { user_code: "AB-CD", interval: 0.01 };
    if (pathname === "/device") return { ...device, device_code: "dc", verification_uri: `${url}/enter` };
    if (pathname === "/device/usercode") return { ...device, device_auth_id: "dc" };
    if (pathname === "/device/token") {
      if (++state.polls < 3) return [403, {}];
      const code_challenge = createHash("sha256").update("v").digest("base64url");
      grants.set("c", { code_challenge, client_id: "my-client", redirect_uri: `${url}/deviceauth/callback` });
      return { authorization_code: "c", code_verifier: "v" };
    }
    if (fields.grant_type === "authorization_code") return redeem(fields) ? issue() : invalid;
    if (fields.device_code === "dc") return ++state.polls < 3 ? { error: "authorization_pending" } : issue();
    state.refreshes++;
    await beforeRefresh?.();
    if (state.down) return [503, { error: "temporarily_unavailable" }];
    return fields.refresh_token === state.refreshToken && fields.client_id ? issue() : invalid;
  });
  const endpoints = {
    authorizeUrl: `${url}/authorize`,
    tokenUrl: `${url}/token`,
    redirectUri: "http://127.0.0.1:0/callback",
  };
  const client = { ...endpoints, clientId: "my-client", deviceUrl: `${url}/device` };
  const oauth = {
    anthropic: { ...client, deviceUrl: undefined },
    xai: client,
    "openai-codex": client,
    "github-copilot": { ...client, authorizeUrl: undefined },
    openai: endpoints,
    openrouter: { ...endpoints, tokenUrl: `${url}/keys` },
  };
  return { url, state, settings: { rein: { oauth } } };
}

export const expiredToken = (more) => ({ type: "oauth", access: "old", refresh: "refresh-0", expires: 1, ...more });

/** Where the provider's page would send the browser. */
export const redirectOf = async (url) => (await fetch(url, { redirect: "manual" })).headers.get("location");
