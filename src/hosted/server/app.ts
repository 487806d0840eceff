import { randomUUID } from "node:crypto";
import { type Context, Hono } from "hono";
import { Refusal } from "../../frontends/http/refusal.ts";
import { pageRoutes } from "../../frontends/web/page-routes.ts";
import { SessionBusyError } from "../../log/store.ts";
import { deepJson } from "../../util/deep-json.ts";
import { messageOf } from "../../util/text.ts";
import { checkUserCommand } from "../sessions/commands.ts";
import { authorize } from "./access.ts";
import { contentOf, parametersOf } from "./input.ts";
import type { Call, Route, Site } from "./route.ts";
import { ROUTES } from "./routes/index.ts";

type Env = { Variables: { route?: string; user?: string } };

/** A file's `{path}` may hold slashes, and line breaks, which a dot would not match. */
const patternOf = (path: string): string => path.replace(/\{(\w+)\}/g, ":$1").replace(/:path$/, "$&{[^]+}");

/** Serves the table of routes. `stopping` turns new requests away. `stopped` ends those that only wait. */
export function createApp(site: Site, stopping: AbortSignal, stopped: AbortSignal): Hono<Env> {
  const app = new Hono<Env>();

  async function serve(route: Route, c: Context<Env>): Promise<Response> {
    const request = c.req.raw;
    const params: Record<string, string> = c.req.param();
    c.set("route", route.id);
    const caller = route.right === "public" ? undefined : await authorize(site, route, request, params.session);
    c.set("user", caller?.token.user);
    const answer = await route.handle({
      ...site,
      ...caller,
      request,
      params,
      session: caller?.header && { id: caller.header.id, user: caller.token.user },
      query: parametersOf(route, request),
      body: await contentOf(route, request, site.limits),
      get signal() {
        return AbortSignal.any([request.signal, stopped]);
      },
    } as Call);
    if (answer instanceof Response) return answer;
    const { response, status } = route;
    const [type, body] =
      typeof response === "string" ? [response, answer] : ["application/json", deepJson(answer as object)];
    return new Response(body as string, { status, headers: { "content-type": type } });
  }

  app.onError((error, c) => {
    const status = error instanceof Refusal ? error.status : error instanceof SessionBusyError ? 409 : 500;
    if (status === 401) c.header("www-authenticate", "Bearer");
    // Other errors may name files and addresses of the host.
    const safe = status === 409 ? "The session is busy. Try again." : "The server failed. Its log says why.";
    return c.json({ success: false, error: error instanceof Refusal ? error.message : safe }, status);
  });
  app.use(async (c, next) => {
    const began = performance.now();
    const requestId = randomUUID();
    await next();
    c.res.headers.set("x-request-id", requestId);
    const { method, path } = c.req;
    const { status } = c.res;
    const durationMs = Math.round(performance.now() - began);
    site.host.log?.(`${method} ${path}: ${c.error ? messageOf(c.error) : status}`, {
      level: status >= 500 ? "error" : status >= 400 ? "warn" : "debug",
      ...{ event: "request", requestId, route: c.var.route, user: c.var.user, method, status, durationMs },
      stack: status === 500 ? c.error?.stack : undefined,
    });
  });
  app.notFound((c) => c.json({ success: false, error: "There is no such route. See /openapi.json." }, 404));
  app.use((_, next) => (stopping.aborted ? Promise.reject(new Refusal(503, "The server is stopping.")) : next()));

  app.route("/", pageRoutes());
  for (const route of ROUTES) app.on(route.method, patternOf(route.path), (c) => serve(route, c));
  for (const path of new Set(ROUTES.map((route) => route.path))) {
    const allowed = ROUTES.flatMap((route) => (route.path === path ? route.method : [])).join(", ");
    app.all(patternOf(path), (c) => {
      c.header("allow", allowed);
      throw new Refusal(405, `${path} takes ${allowed}.`);
    });
  }
  // Says why a command has no route.
  app.post("/sessions/:session/:type", async (c) => {
    await authorize(site, { id: "unknown", right: "read" }, c.req.raw, c.req.param("session"));
    return c.json(checkUserCommand(c.req.param("type"), {}));
  });
  return app;
}
