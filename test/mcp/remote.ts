import { spawn } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { scratch } from "../support/scratch.ts";

const json = (response, status, body, headers = {}) =>
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));

/** Serves a stdio server over streamable HTTP. `guard` may answer a request first, and then returns something. */
export async function overHttp({ command, args }, guard = () => undefined) {
  const child = spawn(command, args, { cwd: scratch(), stdio: ["pipe", "pipe", "ignore"] });
  const waiting = new Map();
  const remote = { session: randomUUID(), requests: [] };
  createInterface({ input: child.stdout }).on("line", (line) => {
    const message = line.startsWith("{") ? JSON.parse(line) : {};
    if (!message.method) waiting.get(message.id)?.(message);
  });
  const server = createServer(async (request, response) => {
    const body = await text(request);
    remote.requests.push({ url: request.url, headers: request.headers, body });
    if (guard(request, response, body, remote)) return;
    if (request.method !== "POST") return response.writeHead(405).end();
    if ((request.headers["mcp-session-id"] ?? remote.session) !== remote.session) return json(response, 404, {});
    const message = JSON.parse(body);
    const id = message.id === undefined ? undefined : randomUUID();
    child.stdin.write(`${JSON.stringify({ ...message, id })}\n`);
    if (!id) return response.writeHead(202).end();
    waiting.set(id, (reply) => json(response, 200, { ...reply, id: message.id }, { "mcp-session-id": remote.session }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  remote.close = () => {
    child.kill("SIGKILL");
    server.close().closeAllConnections();
  };
  onTestFinished(remote.close);
  remote.origin = `http://127.0.0.1:${server.address().port}`;
  remote.url = `${remote.origin}/mcp`;
  return remote;
}

/** `overHttp` behind OAuth, with registration, PKCE and refresh tokens that work once. */
export async function withOAuth(stdio) {
  const state = { clients: [], approvals: [], grants: [], access: new Map(), refresh: new Map(), needsScope: "read" };
  const ROUTES = {
    "/.well-known/oauth-protected-resource/mcp": ({ origin }) => [
      200,
      { resource: `${origin}/mcp`, authorization_servers: [origin] },
    ],
    "/.well-known/oauth-authorization-server": ({ origin }) => [
      200,
      {
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
      },
    ],
    "/register"({ body }) {
      state.clients.push(JSON.parse(body));
      return [201, { ...JSON.parse(body), client_id: `client-${state.clients.length}` }];
    },
    "/authorize"({ query }) {
      const code = state.approvals.push(query) - 1;
      return [302, {}, { location: `${query.redirect_uri}?code=${code}&state=${query.state}` }];
    },
    "/token"({ body }) {
      const form = Object.fromEntries(new URLSearchParams(body));
      state.grants.push(form.grant_type);
      const approval = state.approvals[form.code];
      const isProved =
        approval?.code_challenge === createHash("sha256").update(`${form.code_verifier}`).digest("base64url");
      const scope = isProved ? approval.scope : state.refresh.get(form.refresh_token);
      state.refresh.delete(form.refresh_token);
      if (!scope) return [400, { error: "invalid_grant" }];
      const tokens = {
        access_token: randomUUID(),
        refresh_token: randomUUID(),
        token_type: "Bearer",
        expires_in: 3600,
      };
      state.access.set(`Bearer ${tokens.access_token}`, scope);
      state.refresh.set(tokens.refresh_token, scope);
      return [200, tokens];
    },
    "/mcp"({ origin, headers }) {
      const scope = state.access.get(headers.authorization);
      if (scope?.includes(state.needsScope)) return undefined;
      const error = scope ? 'error="insufficient_scope", ' : "";
      const where = `resource_metadata="${origin}/.well-known/oauth-protected-resource/mcp"`;
      return [scope ? 403 : 401, {}, { "www-authenticate": `Bearer ${error}scope="${state.needsScope}", ${where}` }];
    },
  };
  const remote = await overHttp(stdio, ({ url, headers }, response, body, { origin }) => {
    const { pathname, searchParams } = new URL(url, origin);
    const route = ROUTES[pathname] ?? (() => [404, {}]);
    const answer = route({ origin, headers, body, query: Object.fromEntries(searchParams) });
    return answer && json(response, ...answer);
  });
  return Object.assign(state, remote);
}
