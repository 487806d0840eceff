import { Refusal } from "../../../frontends/http/refusal.ts";
import { toLines } from "../../../log/jsonl/session-file.ts";
import { object, text } from "../../../protocol/schema.ts";
import { ACTIVE_STATES } from "../../jobs/types.ts";
import { nextCursor, PAGE_QUERY, positionOf } from "../../runs/paging.ts";
import { placeOfSession, previewOf, type SessionRow } from "../../runs/summary.ts";
import { queueOf } from "../../sessions/commands.ts";
import { removeWork } from "../../sessions/remove.ts";
import { FORK_FIELDS, firstRecords, NEW_SESSION_FIELDS } from "../new-session.ts";
import { IDEMPOTENCY_KEY, idOf, once } from "../once.ts";
import type { Call, Route } from "../route.ts";

const TEXTS = { type: "array", items: text() };
const SESSION = {
  title: "Session",
  ...object(["id", "state", "cost", "createdAt", "updatedAt", "followAfter"], {
    id: text(),
    name: text("Set with set_session_name"),
    preview: text("The start of the first prompt"),
    state: { enum: ["idle", "queued", "working", "waiting"] },
    runId: text("The run that has not ended"),
    queue: {
      description: "The messages that wait. Only GET /sessions/{session} gives it",
      ...object(["steering", "followUp"], { steering: TEXTS, followUp: TEXTS }),
    },
    cost: { description: "US dollars", type: "number" },
    profile: text(),
    repo: text(),
    ref: text(),
    base: text("The commit that the checkout began at"),
    createdAt: text(),
    updatedAt: text(),
    followAfter: { description: "Follow after this event to get the run in progress from its start", type: "integer" },
  }),
};

async function views({ backend, token }: Call, rows: SessionRow[]): Promise<object[]> {
  const runs = await backend.runs.list({ sessionIds: rows.map(({ header }) => header.id), states: ACTIVE_STATES });
  // A compaction is work, and no run.
  const busy = await backend.runs.otherWork(token.user);
  const bySession = new Map(runs.map((run) => [run.sessionId, run]));
  return rows.map(({ header: { id, timestamp, hosted }, name, preview, cost, updatedAt, lastEvent }) => {
    const run = bySession.get(id);
    return {
      id,
      name: name || undefined,
      preview: preview ?? (run && previewOf(run.prompt)),
      state: run?.state === "running" ? "working" : (run?.state ?? (busy.includes(id) ? "working" : "idle")),
      runId: run?.id,
      cost,
      profile: hosted?.profile,
      ...hosted?.source,
      createdAt: timestamp,
      updatedAt,
      followAfter: run?.afterEvent ?? lastEvent,
    };
  });
}

/** One of the caller's sessions, as `SESSION` describes it. */
async function sessionView(call: Call, id: string): Promise<object> {
  const { user, profile } = call.token;
  const [view] = await views(call, await call.backend.list({ user, profile, id }));
  if (!view) throw new Refusal(404, "You have no such session.");
  return view;
}

export const sessionRoutes: Route[] = [
  {
    id: "list_sessions",
    method: "GET",
    path: "/sessions",
    summary: "Your sessions, newest first",
    right: "read",
    query: {
      ...PAGE_QUERY,
      q: { description: "Words that the name or the preview must hold", type: "string", maxLength: 200 },
      order: { description: "By default, created", type: "string", enum: ["created", "updated"] },
    },
    response: object(["sessions"], { sessions: { type: "array", items: SESSION }, next: text() }),
    async handle(call) {
      const { limit, cursor, q = "", order } = call.query;
      const { user, profile } = call.token;
      const byUpdate = order === "updated";
      const words = previewOf(q).split(" ").filter(Boolean);
      const rows = await call.backend.list({
        user,
        profile,
        words,
        byUpdate,
        before: positionOf(cursor),
        limit: limit && limit + 1,
      });
      const next = nextCursor(rows, limit ?? Infinity, (row) => placeOfSession(row, byUpdate));
      return { sessions: await views(call, rows.slice(0, limit)), next };
    },
  },
  {
    id: "create_session",
    method: "POST",
    path: "/sessions",
    summary: "Start a session",
    right: "write",
    headers: IDEMPOTENCY_KEY,
    body: object([], { ...NEW_SESSION_FIELDS, ...FORK_FIELDS }),
    status: 201,
    response: SESSION,
    async handle(call) {
      const [header, ...entries] = await firstRecords(call, idOf(call));
      await once(call, header.id, (store) => store.createSession(header, entries));
      return sessionView(call, header.id);
    },
  },
  {
    id: "get_session",
    method: "GET",
    path: "/sessions/{session}",
    summary: "One of your sessions",
    right: "read",
    response: SESSION,
    handle: async (call) => ({
      ...(await sessionView(call, call.session.id)),
      queue: queueOf(await call.backend.queued(call.session)),
    }),
  },
  {
    id: "delete_session",
    method: "DELETE",
    path: "/sessions/{session}",
    summary: "Delete an idle session, with its runs",
    right: "write",
    response: object(["id", "deleted"], { id: text(), deleted: { const: true } }),
    async handle({ host, backend, session }) {
      if (!(await backend.remove(session))) throw new Refusal(409, "The session is busy. Abort its run first.");
      await removeWork(host, session.id);
      return { id: session.id, deleted: true };
    },
  },
  {
    id: "export",
    method: "GET",
    path: "/sessions/{session}/export",
    summary: "The session as a file",
    right: "read",
    response: "application/jsonl",
    handle: async ({ backend, session }) => toLines((await backend.read(session)) ?? []),
  },
];
