// What a user's client adds to a session: its tools, and its yes to a host. Both are kept in the log.
import { isDeepStrictEqual } from "node:util";
import type { CommandRow } from "../../frontends/commands/row.ts";
import { remoteTool, setTools, type ToolDeclaration } from "../../frontends/rpc/supplied.ts";
import type { FileEntry } from "../../protocol/entries.ts";
import type { AgentSession } from "../../sdk/agent-session.ts";
import type { HostedRuntime } from "../sessions/runtime.ts";
import type { Asker } from "./asker.ts";
import type { Question, Request } from "./store.ts";

const TOOLS_ENTRY = "rein.client-tools";
const GRANT_ENTRY = "rein.grant";
/** More than anyone would answer. */
const MAX_OPEN = 20;

function logged<Data>({ sessionManager }: AgentSession, type: string): Data[] {
  return sessionManager
    .getEntriesOfType("custom")
    .flatMap(({ customType, data }) => (customType === type ? [data as Data] : []));
}

function supply(session: AgentSession, asker: Asker, tools: ToolDeclaration[]): void {
  const ask: Parameters<typeof remoteTool>[0] = (request, signal) => asker.ask(request, signal);
  session.supplyTools(tools.map((tool) => remoteTool(ask, tool)));
}

export function restoreClientTools(session: AgentSession, asker: Asker): void {
  const tools = logged<ToolDeclaration[]>(session, TOOLS_ENTRY).at(-1);
  try {
    if (tools) supply(session, asker, tools);
  } catch {
    // The operator has narrowed the profile since, and the session goes on without them.
  }
}

/** Whether the log names these as the client's tools already. */
export function hasClientTools(records: FileEntry[], tools: ToolDeclaration[]): boolean {
  const last = records
    .filter((record) => record.type === "custom")
    .findLast(({ customType }) => customType === TOOLS_ENTRY);
  return isDeepStrictEqual(last?.data, tools);
}

export const setClientTools: CommandRow = setTools(async (tools, { runtime, session }) => {
  supply(session, (runtime as HostedRuntime).asker, tools);
  session.sessionManager.appendCustomEntry(TOOLS_ENTRY, tools);
  await session.sessionManager.flush();
});

const hostQuestion = (host: string): Request => ({
  type: "extension_ui_request",
  method: "confirm",
  title: `Allow connecting to ${host}?`,
  message: "A command wants to connect to it. A yes holds for this session.",
  host,
});

/** A yes holds for the session, and a no until the model's next turn. */
export function hostQuestions(session: AgentSession, asker: Asker): (host: string) => Promise<boolean> {
  const asked = new Map<string, Promise<boolean>>();
  session.agent.subscribe(({ type }) => {
    if (type === "turn_start") asked.clear();
  });
  const isGranted = (host: string): boolean => logged<string>(session, GRANT_ENTRY).includes(host);
  function record(host: string, answer: Question["answer"]): boolean {
    if (answer?.confirmed === true && !isGranted(host)) session.sessionManager.appendCustomEntry(GRANT_ENTRY, host);
    return answer?.confirmed === true;
  }
  // The command that asked has been stopped, and the model need not repeat it in this run.
  asker.onEarlierAnswer = (request, answer) => {
    if (request.type === "extension_ui_request" && request.host) record(request.host, answer);
  };
  const ask = async (host: string): Promise<boolean> => record(host, await asker.ask(hostQuestion(host)));
  return async (host) => {
    if (isGranted(host)) return true;
    if (!asked.has(host) && asked.size < MAX_OPEN) asked.set(host, ask(host));
    return asked.get(host) ?? false;
  };
}
