// Questions and their answers, kept where every server and worker finds them.

import { Refusal } from "../../frontends/http/refusal.ts";
import { Signals } from "../../frontends/http/signals.ts";
import type { Dialog } from "../../frontends/rpc/ui.ts";
import type { Storage } from "../storage.ts";

/** As RPC sends it. */
export type Request =
  | ({ type: "extension_ui_request" /** The one that a yes lets commands reach. */; host?: string } & Dialog)
  | { type: "tool_request"; toolCallId: string; toolName: string; args: unknown };

export interface Question {
  id: string;
  request: Request;
  askedAt: number;
  runId?: string;
  /** The tool call that asked, if one did. */
  call?: string;
  /** Whether that call can be made again: at any time, or until it has been given this answer. */
  repeat?: "always" | "until taken";
  answer?: Record<string, unknown>;
  /** The asker has the answer, and may have acted on it. */
  isTaken?: boolean;
}

const inProcess = new Signals();
const folderOf = (sessionId: string): string => `questions/${sessionId}`;

// A question is stored as text, because Postgres takes no NUL in JSON.
export async function readQuestions({ records }: Storage, sessionId: string): Promise<Question[]> {
  const all = (await records.all<string>(folderOf(sessionId))).map(([, text]): Question => JSON.parse(text));
  return all.sort((a, b) => a.askedAt - b.askedAt);
}

async function readQuestion({ records }: Storage, sessionId: string, id: string): Promise<Question | undefined> {
  return JSON.parse((await records.get<string>(folderOf(sessionId), id)) ?? "null") ?? undefined;
}

export function saveQuestion({ records }: Storage, sessionId: string, question: Question): Promise<void> {
  return records.set(folderOf(sessionId), question.id, JSON.stringify(question));
}

export function dropQuestion({ records }: Storage, sessionId: string, id: string): Promise<void> {
  return records.set(folderOf(sessionId), id, undefined);
}

export function dropQuestions({ records }: Storage, sessionId: string): Promise<void> {
  return records.clear(folderOf(sessionId));
}

/** Whether a waiting run can go on: it has been answered, and waits for nothing else. */
export async function hasAnswer(storage: Storage, sessionId: string): Promise<boolean> {
  return (await readQuestions(storage, sessionId)).every(({ answer }) => answer);
}

/** The first answer stands. Sending the same one again does no harm, so a client can retry. */
export async function answerQuestion(
  storage: Storage,
  sessionId: string,
  id: string,
  check: (request: Request) => Record<string, unknown>,
): Promise<void> {
  const question = /^[\da-f-]{36}$/.test(id) ? await readQuestion(storage, sessionId, id) : undefined;
  if (!question)
    throw new Refusal(404, "The session has no such question. It may have been answered, or its run ended.");
  const answer = check(question.request);
  if (question.answer && JSON.stringify(question.answer) !== JSON.stringify(answer))
    throw new Refusal(409, "The question has another answer already.");
  const [before, after] = [JSON.stringify(question), JSON.stringify({ ...question, answer })];
  if (!(await storage.records.replace(folderOf(sessionId), id, before, after)))
    return answerQuestion(storage, sessionId, id, check);
  if (storage.db) await storage.db.query("SELECT pg_notify('rein', $1)", [`answer:${id}`]);
  else inProcess.send(`answer:${id}`);
}

/** Gives nothing after `ms`, or once `signal` has fired. */
export function awaitAnswer(
  storage: Storage,
  sessionId: string,
  id: string,
  ms: number,
  signal?: AbortSignal,
): Promise<Question["answer"]> {
  const look = async (): Promise<Question["answer"]> => (await readQuestion(storage, sessionId, id))?.answer;
  return (storage.db?.signals() ?? inProcess).until(`answer:${id}`, look, ms, signal);
}
