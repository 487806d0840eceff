// The server's side of `rein.commands`, through which it reaches a session that a worker has, or will have.
import { randomUUID } from "node:crypto";
import type { CommandResponse } from "../../frontends/commands/table.ts";
import { Refusal } from "../../frontends/http/refusal.ts";
import {
  asksModel,
  isMessage,
  MAX_WAITING_MESSAGES,
  queueOf,
  tooManyMessages,
  type UserCommand,
} from "../sessions/commands.ts";
import type { Database, Query } from "./database.ts";

const ANSWER_MS = 15_000;
const SUMMARY_MS = 15 * 60_000;

// Raising `last_command` keeps a job from ending before its worker has seen the command.
const POST = `
  WITH target AS (
    UPDATE rein.sessions SET last_command = last_command + 1 WHERE id = $2 AND ($4 OR held_until = 'infinity')
    RETURNING last_command
  ), added AS (INSERT INTO rein.commands SELECT $1, $2, last_command, $3 FROM target ON CONFLICT DO NOTHING)
  SELECT pg_notify('rein', 'mail:' || $2) FROM target`;

export async function waitingMessages(db: Database, sessionId: string): Promise<(UserCommand & { row: string })[]> {
  const rows = await db.query("SELECT id, command FROM rein.commands WHERE session_id = $1 ORDER BY number", [
    sessionId,
  ]);
  return rows.map(({ id, command }) => ({ ...JSON.parse(command), row: id })).filter(isMessage);
}

/** Gives the id of the row, or nothing where the session has no job and `evenIfIdle` is false. */
export async function post(
  query: Query,
  sessionId: string,
  command: UserCommand,
  evenIfIdle: boolean,
): Promise<string | undefined> {
  const [{ count }] = await query("SELECT count(*) FROM rein.commands WHERE session_id = $1", [sessionId]);
  if (isMessage(command) && count >= MAX_WAITING_MESSAGES) throw tooManyMessages();
  const id = randomUUID();
  return (await query(POST, [id, sessionId, JSON.stringify(command), evenIfIdle])).length ? id : undefined;
}

/** Has the session's worker run a command. Gives nothing where there is no job, or where it ended first. */
export async function forward(
  db: Database,
  sessionId: string,
  command: UserCommand,
): Promise<CommandResponse | undefined> {
  const id = await post(db.query, sessionId, command, false);
  if (!id) return undefined;
  async function look(): Promise<{ response: string | null } | undefined> {
    const [row] = await db.query(
      `SELECT response FROM rein.commands c JOIN rein.sessions s ON s.id = session_id
       WHERE c.id = $1 AND (response IS NOT NULL OR held_until < 'infinity')`,
      [id],
    );
    return row;
  }
  const found = await db.signals().until(`session:${sessionId}`, look, asksModel(command) ? SUMMARY_MS : ANSWER_MS);
  await db.query("DELETE FROM rein.commands WHERE id = $1", [id]);
  if (!found) throw new Refusal(409, "The session's run is waiting for a worker. Try again once it runs, or abort it.");
  return found.response ? JSON.parse(found.response) : undefined;
}

export async function clearMessages(db: Database, sessionId: string): Promise<object> {
  const waiting = await waitingMessages(db, sessionId);
  await db.query("DELETE FROM rein.commands WHERE id = ANY($1)", [waiting.map(({ row }) => row)]);
  const images = waiting.flatMap(({ images }) => images ?? []);
  return { ...queueOf(waiting), ...(images.length > 0 && { images }) };
}
