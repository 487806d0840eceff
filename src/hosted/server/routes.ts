import { ReadableStream } from "node:stream/web";
import { type Context, Hono } from "hono";
import { ModelRuntime } from "../../ai/models/runtime.ts";
import { newHeader } from "../../log/header.ts";
import { toLines } from "../../log/jsonl/session-file.ts";
import { SessionBusyError } from "../../log/store.ts";
import { deepJson } from "../../protocol/deep-json.ts";
import { messageOf } from "../../protocol/text.ts";
import type { Token } from "../accounts/accounts.ts";
import { Refusal } from "../refusal.ts";
import { asksModel, checkUserCommand } from "../sessions/commands.ts";
import type { Host } from "../sessions/open.ts";
import { spendMessage, takesUserKey } from "../sessions/user-models.ts";
import { workspaceOf } from "../storage.ts";
import type { HostedHeader } from "../types.ts";
import type { Backend, Limits, Owned } from "./backend.ts";
import { bodyOf } from "./body.ts";
import { eventStream } from "./event-stream.ts";
import { openApiDescription } from "./openapi.ts";

type Env = { Variables: { token: Token; session: Owned; header: HostedHeader } };

const summary = ({ id, timestamp, hosted }: HostedHeader): object => ({
  id,
  createdAt: timestamp,
  profile: hosted?.profile,
});

/** `stopping` turns new requests away. `stopped` ends those that only wait. */
export function routes(
  host: Host,
  backend: Backend,
  limits: Limits,
  stopping: AbortSignal,
  stopped: AbortSignal,
): Hono<Env> {
  const { accounts } = host;
  const app = new Hono<Env>();
  const tokenOf = ({ req }: Context): Promise<Token | undefined> =>
    accounts.findToken(/^Bearer +(\S+)$/i.exec(req.header("authorization") ?? "")?.[1] ?? "");
  const waitOf = ({ req }: Context): AbortSignal => AbortSignal.any([req.raw.signal, stopped]);

  app.onError((error, c) => {
    const status = error instanceof Refusal ? error.status : error instanceof SessionBusyError ? 409 : 500;
    if (status === 401) c.header("www-authenticate", "Bearer");
    if (error instanceof Refusal) return c.json({ success: false, error: error.message }, status);
    // Other errors may name files and addresses of the host.
    host.log?.(`${c.req.method} ${c.req.path}: ${messageOf(error)}`);
    const message = status === 409 ? "The session is busy. Try again." : "The server failed. Its log says why.";
    return c.json({ success: false, error: message }, status);
  });
  app.notFound((c) => c.json({ success: false, error: "There is no such route. See /openapi.json." }, 404));
  app.use((_, next) => (stopping.aborted ? Promise.reject(new Refusal(503, "The server is stopping.")) : next()));

  app.get("/openapi.json", (c) => c.json(openApiDescription()));
  app.get("/health", async (c) => {
    await host.db
      ?.executeSql("SELECT")
      .catch(() => Promise.reject(new Refusal(503, "The database cannot be reached.")));
    return c.json({ status: "ok" });
  });

  app.use(async (c, next) => {
    const token = await tokenOf(c);
    if (!token) throw new Refusal(401, 'Send a valid token as "Authorization: Bearer TOKEN".');
    c.set("token", token);
    await next();
  });

  async function account(c: Context<Env>): Promise<Response> {
    const { user } = c.var.token;
    const [spentToday, keys] = await Promise.all([accounts.spentToday(user), accounts.keyedProviders(user)]);
    return c.json({ user, spentToday, limits, keys });
  }
  app.get("/account", account);
  app.put("/account/keys/:provider", async (c) => {
    const provider = c.req.param("provider");
    const { key, ...others } = await bodyOf(c, limits);
    if (typeof key !== "string" || !/^[!-~]{12,4096}$/.test(key.trim()) || Object.keys(others).length > 0)
      throw new Refusal(400, 'The body must be {"key": "…"} alone, with a key of 12 or more visible characters.');
    if (!takesUserKey(new ModelRuntime({ agentDir: host.agentDir }), provider))
      throw new Refusal(400, `This server takes no user's key for a provider "${provider}".`);
    await accounts.setKey(c.var.token.user, provider, key.trim());
    return account(c);
  });
  app.delete("/account/keys/:provider", async (c) => {
    const { user } = c.var.token;
    const provider = c.req.param("provider");
    if ((await accounts.keyedProviders(user)).includes(provider)) await accounts.setKey(user, provider, undefined);
    return account(c);
  });

  app.get("/sessions", async (c) => c.json({ sessions: (await backend.list(c.var.token.user)).map(summary) }));
  app.post("/sessions", async (c) => {
    const [field] = Object.keys(await bodyOf(c, limits));
    if (field) throw new Refusal(400, `A new session takes no "${field}". The operator sets what a session has.`);
    const { user, profile } = c.var.token;
    const header = { ...newHeader(workspaceOf(host, user)), hosted: { user, profile } };
    await backend.create(user, header);
    return c.json(summary(header), 201);
  });

  // Every route of a session passes here. Another user's session is as absent as one that never was.
  app.use("/sessions/:id/*", async (c, next) => {
    const { user } = c.var.token;
    const id = c.req.param("id");
    const header = /^[\da-f-]{36}$/.test(id) && (await backend.find(user, id));
    if (!header) throw new Refusal(404, "You have no such session.");
    c.set("session", { id, user });
    c.set("header", header);
    await next();
  });
  app.get("/sessions/:id", (c) => c.json(summary(c.var.header)));
  app.get("/sessions/:id/export", async (c) =>
    c.body(toLines((await backend.read(c.var.session)) ?? []), 200, { "content-type": "application/jsonl" }),
  );
  app.get("/sessions/:id/events", (c) => {
    const last = c.req.header("last-event-id") || c.req.query("after");
    if (last && !/^\d{1,16}$/.test(last)) throw new Refusal(400, "Last-Event-ID must be the id of an event.");
    const isStillAllowed = async (): Promise<boolean> => (await tokenOf(c)) !== undefined;
    const events = eventStream(backend, c.var.session, {
      after: last ? Number(last) : undefined,
      signal: waitOf(c),
      isStillAllowed,
    });
    const headers = { "content-type": "text/event-stream", "cache-control": "no-store", "x-accel-buffering": "no" };
    return new Response(ReadableStream.from(events), { headers });
  });
  app.post("/sessions/:id/:type", async (c) => {
    const { session } = c.var;
    const command = checkUserCommand(c.req.param("type"), await bodyOf(c, limits));
    // For a user with keys it depends on the model, so the request itself is checked.
    const isSpent = asksModel(command) && (await accounts.spentToday(session.user)) >= limits.maxSpend;
    if (isSpent && (await accounts.keyedProviders(session.user)).length === 0)
      throw new Refusal(402, spendMessage(limits.maxSpend));
    const response = await backend.command(session, command, waitOf(c));
    return c.body(deepJson(response), response.success ? 200 : 400, { "content-type": "application/json" });
  });
  return app;
}
