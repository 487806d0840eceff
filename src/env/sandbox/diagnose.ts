// The kernel tells a command only that it may not. This finds the rule behind that, from what the command printed.
import { basename, dirname, join } from "node:path";
import { ancestors, isWithin } from "../../disk/folders.ts";
import { resolvePath } from "../../disk/paths.ts";
import { realOf } from "../links.ts";
import { entriesOf, fileText, infoOf } from "../look.ts";
import { npmrcWithoutLogin } from "../secrets/tokens.ts";
import { type Denial, denialFor, isTooWide, toolDenial, toolPaths } from "./denials.ts";
import { isPath, mentionsIn, programsIn, wordsInOutput } from "./mentions.ts";
import { projectAround, throughFileLink } from "./policy/linked.ts";
import { TOOL_GRANTS } from "./policy/places.ts";
import type { Policy } from "./policy/policy.ts";
import { userCanWrite } from "./policy/tool-folders.ts";

export interface FinishedCommand {
  command: string;
  cwd: string;
  failed: boolean;
  /** Its start and its end. */
  output: string;
}

export interface Diagnosis {
  denial: Denial;
  /** False where the command may have done its job all the same, so that a note is enough. */
  isWorthAsking: boolean;
}

const READ_ONLY = /read-only file system|EROFS|resource busy|EBUSY/i;
const DENIED = /permission denied|EACCES|not permitted|EPERM|AccessDenied/i;
/** Node reports a folder that it cannot make as missing, and most loaders so report a module that they cannot read. */
const MISSING =
  /no such file|ENOENT|not found|(cannot|could not|n't) (find|resolve)|does not (exist|appear)|no module/i;
/** CMake and others do not pass on the kernel's reason. */
const NOT_WRITTEN = /\b(cannot|can't|could not|couldn't|failed to|unable to) (create|make|write|update)\b/i;
const COMPLAINTS = [READ_ONLY, DENIED, MISSING, NOT_WRITTEN];
const WRITING =
  /\b(creat(e|ing)|touch|remov(e|ing)|delete|mkdir|make dir\w*|mov(e|ing)|rename|unlink|lock|writ(e|ing))\b/i;
const NO_NETWORK =
  /network is unreachable|ENETUNREACH|EAI_AGAIN|could not resolve|name resolution|ENOTFOUND|(couldn't|failed to) connect/i;
/** The registry answers 404 for a private package. */
const NO_NPM_LOGIN = /ENEEDAUTH|\bE40[13]\b|registry\.(npmjs\.org|yarnpkg\.com)\/@\S+ .*not found/i;
const NO_GIT_LOGIN = /could not read (username|password) for|authentication failed for/i;
const NO_GPG = /gpg failed to sign|^gpg: .*(permission denied|no secret key|no agent|read-only)/im;
const NO_SSH_KEY = /no private key found for/i;
const LISTERS = /^(ls|find|fd|tree|du|e?grep|rg)$/;
/** `2>&1 | tail` exits with 0 whatever happened, so there the words have to tell. */
const PIPES_ERRORS = /(2>&1\s*\||\|&)\s*(tail|head|grep|tee)\b/;
const FAILURE = /^[^\w\r\n]*(npm )?(error|fatal)\b|read-only file system|EROFS/im;

export function diagnose(policy: Policy, finished: FinishedCommand, network: boolean): Diagnosis | undefined {
  const { command, cwd, output } = finished;
  const failed = finished.failed || (PIPES_ERRORS.test(command) && FAILURE.test(output));
  const lines = output.split("\n").filter((line) => COMPLAINTS.some((sign) => sign.test(line)));
  if (!failed && !lines.length && !/[~/]|\.\.|HOME/.test(command)) return undefined;
  const { mentions, folders } = mentionsIn(command, cwd);
  const named = mentions.map(({ path }) => path);
  const written = mentions.filter((one) => one.isWritten).map(({ path }) => path);
  // A copy into a folder complains of the file that it would make there.
  const isWritten = (path: string): boolean => written.includes(named.includes(path) ? path : dirname(path));
  const certain = (denial: Denial | undefined): Diagnosis | undefined => denial && { denial, isWorthAsking: true };
  const needed = failed ? missingTool(policy, finished, lines.length > 0) : undefined;
  if (needed) return certain(needed);

  const isKnown = (word: string): boolean => {
    const path = resolvePath(word, folders[0] ?? cwd);
    return !!infoOf(path) || named.includes(realOf(path));
  };
  const found = lines.slice(-20).flatMap((line) => {
    const mayBeBare = DENIED.test(line) || READ_ONLY.test(line);
    const isBareName = (word: string): boolean => mayBeBare && !word.includes("/") && !!infoOf(resolvePath(word, cwd));
    const words = wordsInOutput(line, isKnown).filter((word) => isPath(word) || isBareName(word));
    const paths = words.flatMap((word) =>
      folders.slice(0, 2).map((folder) => throughFileLink(realOf(resolvePath(word, folder)))),
    );
    // A command that worked may merely have printed these words, so only a path beside them counts.
    const suspects = failed && READ_ONLY.test(line) ? [...paths, ...named, realOf(folders[0] ?? cwd)] : paths;
    return suspects.flatMap((path) => {
      const isWrite = [READ_ONLY, WRITING, NOT_WRITTEN].some((sign) => sign.test(line)) || isWritten(path);
      const first = isWrite ? writeDenial(policy, path, line, named) : readDenial(policy, path, line);
      const denial = first && forWholeCommand(policy, first, command, named);
      // A program that met a denial on its own way and went on, as git does at ~/.netrc, needs no question.
      const isMeant = named.some((one) => isWithin(path, one) || isWithin(one, path));
      return denial ? { denial, isWorthAsking: failed || isMeant, rank: Number(isMeant) + Number(isWrite) } : [];
    });
  });
  const [best] = found.sort((a, b) => b.rank - a.rank);
  if (best) return best;

  // A build in a linked project names its files from there.
  const isUnwritten = failed && lines.some((line) => READ_ONLY.test(line) || NOT_WRITTEN.test(line));
  const building = isUnwritten ? [...policy.linked(), ...policy.rules.allowRead] : [];
  const built = building.find((folder) =>
    output
      .split(folder)
      .slice(1)
      .some((rest) => !/^[\w-]/.test(rest)),
  );
  if (built && denialFor(policy, built, "write")) return certain(denialFor(policy, built, "write"));

  // The complaint may have gone to /dev/null, or not have named the path.
  const unseen = named.find((path) => infoOf(path) && !policy.shows(path) && !isWithin(policy.workspace, path));
  const listed = programsIn(command).some((program) => LISTERS.test(program))
    ? named.find((path) => !policy.shows(path) && entriesOf(path).length > 0)
    : undefined;
  const missed = unseen ?? listed;
  const silent = missed && denialFor(policy, missed, isWritten(missed) ? "write" : "read");
  if (silent)
    return { denial: forWholeCommand(policy, silent, command, named), isWorthAsking: failed && unseen !== undefined };
  return failed ? certain(otherDenial(policy, finished, network)) : undefined;
}

/** A program stops at its first denial, but goes on to need the rest of the folder that it was given or has found. */
function forWholeCommand(policy: Policy, denial: Denial, command: string, named: string[]): Denial {
  if (denial.grant === undefined || (denial.kind !== "read" && denial.kind !== "write")) return denial;
  const path = denial.grant;
  if (policy.judge(path).limit !== "outside") return denial;
  const given = named
    .filter((one) => isWithin(path, one) && !isTooWide(one, policy))
    .sort((a, b) => b.length - a.length);
  const isNamed = named.some((one) => isWithin(one, path));
  const project = isNamed ? undefined : projectAround(path, policy.machine.home);
  const folder = given[0] ?? (project && !isTooWide(project, policy) ? project : path);
  return denialFor(policy, folder, writesInto(folder, command) ? "write" : denial.kind) ?? denial;
}

/** Whether a command that could not even read this folder is going to write there. */
function writesInto(folder: string, command: string): boolean {
  if (/\bgit\b.* push\b/.test(command) && [".git", "HEAD"].some((sign) => infoOf(join(folder, sign)))) return true;
  // npm makes a linked package's programs executable, and runs its `prepare` script.
  if (/\bnpm +(install|i|add|ci|link)\b/.test(command))
    return /"(bin|prepare)"\s*:/.test(fileText(join(folder, "package.json")));
  // Setuptools builds among the sources, and is what builds a project that names no other backend.
  const project = fileText(join(folder, "pyproject.toml"));
  const usesSetuptools =
    !!(project || infoOf(join(folder, "setup.py"))) && !/build-backend\s*=\s*.(?!setuptools)\w/.test(project);
  return usesSetuptools && /\b(pip[\d.]*|uv|poetry) +(install|add|sync)\b/.test(command);
}

function readDenial(policy: Policy, path: string, line: string): Denial | undefined {
  const existing = DENIED.test(line) ? ancestors(path).find(infoOf) : infoOf(path) && path;
  return existing && !isWithin(policy.workspace, existing) ? denialFor(policy, existing, "read") : undefined;
}

/** The grant has to be one with which the command then works, though its complaint may name a temporary file. */
function writeDenial(policy: Policy, path: string, line: string, named: string[]): Denial | undefined {
  const deny = (target: string): Denial | undefined => denialFor(policy, target, "write");
  if (!deny(path)) {
    // A granted folder, or one that holds something protected, is a mount point and cannot be removed or renamed.
    if (!/busy/i.test(line)) return undefined;
    const inner = [...policy.protection().readOnly].find((one) => isWithin(one, path) && infoOf(one) && deny(one));
    return inner ? deny(inner) : deny(dirname(path));
  }
  if (!userCanWrite(ancestors(path).find(infoOf) ?? "/")) return undefined;
  // A script or a Makefile may have run an installer.
  const installer = Object.keys(TOOL_GRANTS).find(
    (name) => TOOL_GRANTS[name]?.installs && isWithin(path, realOf(toolPaths(name, policy)[0] ?? "/dev/null")),
  );
  if (installer && !policy.rules.onlyWrite && !named.some((one) => isWithin(path, one) || isWithin(one, path)))
    if (policy.judge(path).limit === "outside") return toolDenial(installer);
  const guard = [...policy.protection().readOnly].find((one) => isWithin(path, one) && infoOf(one)?.isDirectory());
  if (guard && !named.includes(path)) return deny(guard);
  // An install writes to several folders of a Python environment.
  const environment = ancestors(path).find((one) => infoOf(join(one, "pyvenv.cfg")));
  if (environment && !named.includes(path) && !isTooWide(environment, policy) && deny(environment))
    return deny(environment);
  const file = lockedFile(path, named) ?? path;
  if (infoOf(file)) return deny(file);
  const top = ancestors(file).findLast((one) => !infoOf(one)) ?? file;
  if (named.some((one) => isWithin(one, top))) return deny(top);
  const beside = named.find((one) => dirname(one) === dirname(top) && infoOf(one)?.isFile() && deny(one));
  return deny(beside ?? (top !== file || isTooWide(dirname(top), policy) ? top : dirname(top)));
}

/** The file that a passing lock guards, as `config.lock` does `config`. `Cargo.lock` is a file in its own right. */
function lockedFile(path: string, named: string[]): string | undefined {
  if (!path.endsWith(".lock") || named.includes(path) || infoOf(path)) return undefined;
  const file = path.slice(0, -".lock".length);
  return infoOf(file)?.isFile() || named.includes(file) || basename(file).includes(".") ? file : undefined;
}

function missingTool(policy: Policy, { command, output }: FinishedCommand, wasDenied: boolean): Denial | undefined {
  if (policy.rules.onlyWrite) return undefined;
  const lacking = Object.keys(TOOL_GRANTS).filter((name) => !policy.rules.allow.includes(name));
  const isShut = (path: string): boolean => policy.judge(realOf(path)).access !== "write";
  const isNeeded = (name: string): boolean =>
    name === "gpg"
      ? NO_GPG.test(output)
      : wasDenied && !!TOOL_GRANTS[name]?.installs?.test(command) && toolPaths(name, policy).some(isShut);
  const name = lacking.find(isNeeded);
  return name ? toolDenial(name) : undefined;
}

function otherDenial(policy: Policy, { command, output }: FinishedCommand, network: boolean): Denial | undefined {
  const { home } = policy.machine;
  if (!network && NO_NETWORK.test(output)) return { reason: "The strict sandbox has no network." };
  const npmrc = NO_NPM_LOGIN.test(output) ? npmrcWithoutLogin(home)?.path : undefined;
  if (npmrc && policy.judge(npmrc).access !== "write")
    return { kind: "write", grant: npmrc, reason: "The sandbox hides the login to npm's public registry." };
  const isHidden = (path: string): boolean => !!infoOf(path) && !policy.shows(realOf(path));
  const programs = programsIn(command);
  if (NO_GIT_LOGIN.test(output)) {
    const store = [".git-credentials", ".config/git/credentials", ".netrc", ".config/gh"]
      .map((name) => resolvePath(name, home))
      .find(isHidden);
    if (store) return denialFor(policy, realOf(store), "read");
    return { reason: "The sandbox hides git's stored logins. Ask to run this command unsandboxed." };
  }
  if (NO_SSH_KEY.test(output))
    return {
      reason:
        "The sandbox hides ssh keys, so only a key in the ssh agent can sign. Ask the user to run ssh-add, or ask to run this command unsandboxed.",
    };
  const login = Object.keys(TOOL_GRANTS).find(
    (name) =>
      TOOL_GRANTS[name]?.programs?.some((one) => programs.includes(one)) && toolPaths(name, policy).some(isHidden),
  );
  if (login) return toolDenial(login);
  if (/read-only file system|EROFS/i.test(output))
    return {
      reason:
        "In the sandbox, most places outside the workspace are read-only. If that is the cause, ask to run this command unsandboxed.",
    };
  return /no new privileges|sudo\.conf is owned|must be owned by uid 0/.test(output)
    ? { reason: "The sandbox gives no command the rights of root. Ask to run this command unsandboxed." }
    : undefined;
}
