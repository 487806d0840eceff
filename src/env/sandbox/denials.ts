// What a refusal says, and which grant would lift it.
import { dirname, join } from "node:path";
import { isWithin } from "../../disk/folders.ts";
import { realOf } from "../links.ts";
import { infoOf } from "../look.ts";
import { asWord } from "../shell/words.ts";
import { FOR_READING } from "./grants.ts";
import { projectAround } from "./policy/linked.ts";
import { expand } from "./policy/machine.ts";
import { matcherOf } from "./policy/patterns.ts";
import { PERSONAL_FOLDERS, SHARED_FOLDERS, TOOL_GRANTS } from "./policy/places.ts";
import type { Policy, Verdict } from "./policy/policy.ts";
import { type Decision, type GrantRequest, NOW_ALLOWED } from "./types.ts";

/** Without a grant, none would help. */
export type Denial = GrantRequest | { reason: string; grant?: undefined };

const WHY: Record<NonNullable<Verdict["limit"]>, string> = {
  outside: "it is outside the workspace",
  hidden: "it is hidden, as credentials are",
  protected: "it is protected, because what it holds would run outside the sandbox",
  sealed: "only the user can change Rein's settings, trust and data",
  "read-only": "the session is read-only for now",
};

export const toolPaths = (name: string, { machine }: Policy): string[] =>
  TOOL_GRANTS[name]?.paths.flatMap((entry) => expand(entry, machine.home)) ?? [];

export const toolDenial = (grant: string): Denial => ({
  kind: "tool",
  grant,
  reason: `The sandbox denies the use of ${TOOL_GRANTS[grant]?.gives}.`,
});

/** Whether a folder holds so much else that no question should offer it. */
export function isTooWide(folder: string, { machine: { home }, workspace }: Policy): boolean {
  const general = [...SHARED_FOLDERS, ...PERSONAL_FOLDERS].map((name) => join(home, name));
  return isWithin(home, folder) || isWithin(workspace, folder) || general.includes(folder) || dirname(folder) === "/";
}

export function denialFor(policy: Policy, path: string, kind: "read" | "write"): Denial | undefined {
  const limit = kind === "read" && policy.shows(path) ? undefined : policy.judge(path).limit;
  if (!limit) return undefined;
  const isSealed = kind === "write" && [...policy.machine.sealed].some((folder) => isWithin(path, folder));
  const { groups, paths } = policy.rules.protect;
  const isUsers =
    limit === "protected" && (matcherOf(groups)(path) || paths.some((one) => isWithin(path, realOf(one))));
  const why = isSealed ? WHY.sealed : isUsers ? "it is protected by the setting rein.protect" : WHY[limit];
  const reason = `The sandbox denies ${kind === "read" ? "reading" : "writing"} ${path}: ${why}.`;
  if (isSealed || limit === "read-only" || (kind === "write" && policy.rules.onlyWrite)) return { reason };
  const login = Object.keys(TOOL_GRANTS).find(
    (name) => TOOL_GRANTS[name]?.programs && toolPaths(name, policy).some((folder) => isWithin(path, folder)),
  );
  if (login) return { kind: "tool", grant: login, reason };
  if (isWithin(path, join(policy.machine.home, ".gnupg"))) return { kind: "tool", grant: "gpg", reason };
  // A connection is no read, though the kernel would let one through.
  const request: GrantRequest = { kind: infoOf(path)?.isSocket() ? "write" : kind, grant: path, reason };
  if (limit !== "outside") return request;
  const offered = (folder?: string): string | undefined =>
    folder && folder !== path && !isTooWide(folder, policy) ? folder : undefined;
  const project = offered(projectAround(path, policy.machine.home));
  const folder = infoOf(path)?.isDirectory() || dirname(path) === project ? undefined : offered(dirname(path));
  return folder || project ? { ...request, wider: { folder, project } } : request;
}

/** A request as `allow()` takes it. */
export const wordFor = ({ kind, grant }: Pick<GrantRequest, "kind" | "grant">): string =>
  kind === "read" ? FOR_READING + grant : grant;

/** What the model is told. */
export function explain(denial: Denial, decision: Decision): string {
  const { reason, grant } = denial;
  if (grant === undefined) return reason;
  if (decision === "granted") return `${reason} ${NOW_ALLOWED}`;
  if (decision === "refused") return `${reason} The user was asked, and refused. Do not try to get round that.`;
  const name = denial.kind === "read" ? "allow-read" : "allow";
  return `${reason} If the task needs it, ask the user for this grant: /${name} ${grant} (or --${name} ${asWord(grant)}).`;
}

/** The same words for a tool that was looking at a file in order to change it, which a grant to read would not let it. */
export const explainedForWriting = (explanation: string): string =>
  explanation.replace(/grant: \/allow-read (.*) \(or --allow-read /, "grant: /allow $1 (or --allow ");
