// Questions go out as RPC's records among the events, and RPC's answers come back here.

import { Refusal } from "../../../frontends/http/refusal.ts";
import { object, text } from "../../../protocol/schema.ts";
import { answerQuestion, type Request, readQuestions } from "../../questions/store.ts";
import { wakeIfAnswered } from "../../runs/waiting.ts";
import type { Call, Route } from "../route.ts";

const QUESTION = {
  title: "Question",
  ...object(["id", "type"], {
    id: text(),
    type: { enum: ["extension_ui_request", "tool_request"] },
    method: { enum: ["confirm", "select", "input", "editor"] },
    title: text(),
    message: text(),
    options: { type: "array", items: text() },
    host: text("Where a command wants to connect to, if that is the question"),
    toolName: text(),
    args: {},
  }),
};
const ANSWERED = { title: "Answered", ...object(["success", "id"], { success: { const: true }, id: text() }) };

function dialogAnswer(request: Request, { cancelled, confirmed, value }: Call["body"]): Record<string, unknown> {
  if (request.type !== "extension_ui_request") throw new Refusal(400, "This question takes a tool_response.");
  if (cancelled) return { cancelled };
  if (request.method === "confirm") {
    if (confirmed === undefined) throw new Refusal(400, 'This question takes "confirmed": true or false.');
    return { confirmed };
  }
  if (value === undefined) throw new Refusal(400, 'This question takes a "value", or "cancelled": true.');
  if (request.method === "select" && !request.options.includes(value))
    throw new Refusal(400, `The "value" must be one of ${JSON.stringify(request.options)}.`);
  return { value };
}

function toolAnswer(request: Request, { content, details, error }: Call["body"]): Record<string, unknown> {
  if (request.type !== "tool_request") throw new Refusal(400, "This question takes an extension_ui_response.");
  if (content === undefined && error === undefined)
    throw new Refusal(400, 'A tool\'s result has "content" or "error".');
  return { content, details, error };
}

function answering(check: typeof dialogAnswer): Route["handle"] {
  return async ({ host, backend, session, body }) => {
    await answerQuestion(host, session.id, body.id, (request) => check(request, body));
    await wakeIfAnswered(host, backend.runs, { sessionIds: [session.id] });
    return { success: true, id: body.id };
  };
}

export const questionRoutes: Route[] = [
  {
    id: "list_questions",
    method: "GET",
    path: "/sessions/{session}/questions",
    summary: "What the session waits for: questions, and calls of the client's tools",
    right: "read",
    response: object(["questions"], { questions: { type: "array", items: QUESTION } }),
    async handle({ host, session }) {
      const open = (await readQuestions(host, session.id)).filter(({ answer }) => !answer);
      return { questions: open.map(({ id, request }) => ({ id, ...request })) };
    },
  },
  {
    id: "extension_ui_response",
    method: "POST",
    path: "/sessions/{session}/extension_ui_response",
    summary: "Answer a question",
    right: "write",
    body: object(["id"], {
      type: { const: "extension_ui_response" },
      id: text("The question's"),
      confirmed: { type: "boolean" },
      value: text("The chosen option, or the user's text"),
      cancelled: { type: "boolean" },
    }),
    response: ANSWERED,
    handle: answering(dialogAnswer),
  },
  {
    id: "tool_response",
    method: "POST",
    path: "/sessions/{session}/tool_response",
    summary: "Give the result of one of the client's tools",
    right: "write",
    body: object(["id"], {
      type: { const: "tool_response" },
      id: text("The request's"),
      content: { anyOf: [text(), { type: "array", items: { type: "object" } }] },
      details: {},
      error: text(),
    }),
    response: ANSWERED,
    handle: answering(toolAnswer),
  },
];
