// A patch becomes calls of the ordinary tools, so hooks, the sandbox and undo see each file as they always do.
import { asWord } from "../../env/shell/words.ts";
import { isRecord } from "../../protocol/json.ts";
import { beforeChange, placeOf } from "../files/locate.ts";
import type { ToolHost } from "../host.ts";
import { type FileChange, parsePatch } from "./patch.ts";
import { pathFrom, withoutHereDocument } from "./patch-command.ts";

export interface PatchCall {
  name: "edit" | "write" | "bash";
  arguments: Record<string, unknown>;
  /** Throws if the call is bound to fail, and changes nothing. */
  check?(host: ToolHost, args: any): Promise<void>;
}

const OPERATIONS: Record<string, string> = { create_file: "Add", update_file: "Update", delete_file: "Delete" };

/** The patch among the arguments of a tool named `apply_patch`, whatever the argument's name. */
export function patchArgument(args: Record<string, any>): string {
  const { type, path, diff = "" } = isRecord(args.operation) ? args.operation : args;
  if (Object.hasOwn(OPERATIONS, type))
    return `*** Begin Patch\n*** ${OPERATIONS[type]} File: ${path}\n${diff}\n*** End Patch`;
  const patches = Object.values(args)
    .flat()
    .filter((value) => typeof value === "string" && /^\*\*\* Begin Patch/m.test(value));
  return patches.length === 1 ? withoutHereDocument(patches[0]) : "";
}

/** Files are removed and moved last, since a check can foresee least about a command. */
export function patchCalls(patch: string, folder: string): PatchCall[] {
  const changes = merged(parsePatch(patch), folder);
  const contents = changes.flatMap((change): PatchCall[] => {
    const { kind, path } = change;
    if (kind === "add") return [rehearsed("write", { path, content: change.content })];
    return kind === "update" && change.edits.length ? [rehearsed("edit", { path, edits: change.edits })] : [];
  });
  const removed = changes.flatMap(({ kind, path }) => (kind === "delete" ? path : []));
  const moves = changes.flatMap((change) =>
    change.kind === "update" && change.moveTo ? [{ from: change.path, to: change.moveTo }] : [],
  );
  return [...contents, ...removed.map(removal), ...moves.map((move) => moving(move, removed))];
}

/** One change for each file. */
function merged(changes: FileChange[], folder: string): FileChange[] {
  const byPath = new Map<string, FileChange>();
  for (const given of changes) {
    let change = { ...given, path: pathFrom(folder, given.path) };
    if (change.kind === "update" && change.moveTo) {
      const to = pathFrom(folder, change.moveTo);
      change.moveTo = keyOf(to) === keyOf(change.path) ? undefined : to;
    }
    const earlier = byPath.get(keyOf(change.path));
    if (earlier?.kind === "update" && change.kind === "update" && !earlier.moveTo)
      change = { ...change, edits: [...earlier.edits, ...change.edits] };
    else if (earlier && !(earlier.kind === "delete" && change.kind === "add")) throw twice(change.path);
    byPath.set(keyOf(change.path), change);
  }
  const result = [...byPath.values()];
  const taken = new Set(result.flatMap(({ kind, path }) => (kind === "delete" ? [] : keyOf(path))));
  for (const change of result) {
    if (change.kind !== "update" || !change.moveTo) continue;
    if (taken.has(keyOf(change.moveTo))) throw twice(change.moveTo);
    taken.add(keyOf(change.moveTo));
  }
  return result;
}

const keyOf = (path: string): string => pathFrom(".", path);

function twice(path: string): Error {
  return new Error(`The patch changes ${path} in two ways. Nothing was changed. Send a patch for each step.`);
}

/** Runs the tool itself up to the point where it would write. */
function rehearsed(name: "edit" | "write", input: Record<string, unknown>): PatchCall {
  async function check(host: ToolHost, args: any): Promise<void> {
    const wouldWrite = new Error("The tool would write now.");
    const environment = { ...host.environment, writeFile: () => Promise.reject(wouldWrite) };
    const run = name === "edit" ? (await import("../files/edit.ts")).edit : (await import("../files/write.ts")).write;
    await run(args, { host: { ...host, environment } }).catch((error) => {
      if (error !== wouldWrite) throw error;
    });
  }
  return { name, arguments: input, check };
}

const operand = (path: string): string =>
  path.startsWith("~/") ? `~/${asWord(path.slice(2))}` : asWord(path.replace(/^-/, "./-"));

const kindOf = async (path: string, host: ToolHost): Promise<string | undefined> =>
  (await beforeChange(host.environment.stat(await placeOf(path, host))))?.kind;

async function requireFile(path: string, host: ToolHost): Promise<void> {
  const kind = await kindOf(path, host);
  if (kind !== "file") throw new Error(`${path} ${kind ? "is not a regular file" : "does not exist"}.`);
}

function removal(path: string): PatchCall {
  return { name: "bash", arguments: { command: `rm ${operand(path)}` }, check: (host) => requireFile(path, host) };
}

function moving({ from, to }: { from: string; to: string }, removed: string[]): PatchCall {
  const folder = /^(.+)\//.exec(to)?.[1];
  const command = `${folder ? `mkdir -p ${operand(folder)} && ` : ""}mv ${operand(from)} ${operand(to)}`;
  async function check(host: ToolHost): Promise<void> {
    await requireFile(from, host);
    if (!removed.map(keyOf).includes(keyOf(to)) && (await kindOf(to, host)))
      throw new Error(`${from} cannot be moved to ${to}, which exists.`);
  }
  return { name: "bash", arguments: { command }, check };
}
