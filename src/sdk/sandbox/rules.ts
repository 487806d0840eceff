import { dirname, isAbsolute, join } from "node:path";
import { resolvePath } from "../../disk/paths.ts";
import { isWithin } from "../../env/sandbox/backend.ts";
import type { Rules } from "../../env/sandbox/policy.ts";
import { getDefaultSessionDir } from "../../log/jsonl/paths.ts";
import { isVariable } from "./grants.ts";
import type { SessionSandbox } from "./sandbox.ts";

/** What a session's settings, resources and grants ask of the policy. */
export function rulesOf(sandbox: SessionSandbox, grants: string[]): Rules {
  const { services, options, session, attached, exceptions } = sandbox;
  const { cwd, agentDir, settingsManager: settings, resourceLoader: loader } = services;
  const paths = (name: "hide" | "protect"): string[] =>
    [options[name], settings.getIn("global", `rein.${name}`), settings.getIn("project", `rein.${name}`)]
      .flatMap((list) => list ?? [])
      .map((path) => resolvePath(path, cwd));

  const skills = loader.getSkills().skills;
  const resources = [...skills, ...loader.getExtensions().extensions];
  const packages = resources.flatMap(
    ({ sourceInfo }) => (sourceInfo?.origin === "package" && sourceInfo.baseDir) || [],
  );
  // A skill that is a single file does not open the folder that it happens to lie in.
  const skillPaths = skills.map(({ filePath }) => (/SKILL\.md$/i.test(filePath) ? dirname(filePath) : filePath));
  const ownSessions = getDefaultSessionDir(cwd, agentDir);
  const sharedSessions = session.log.getCustomSessionDir();
  const commandFiles = [settings.getShellPath(), session.log.getSessionFile()].flatMap((path) => path ?? []);
  return {
    cwd,
    allow: grants.filter((grant) => !isVariable(grant)),
    // An attachment from the project is within reach already, and one that is a link must not open its target.
    attached: attached.filter((path) => !isWithin(path, cwd) || isWithin(agentDir, cwd)),
    // The same holds for a project's own skills, whose links a command could have made.
    readable: [...skillPaths, ...packages, ownSessions, ...commandFiles].filter(
      (path) => isAbsolute(path) && (!isWithin(path, cwd) || isWithin(agentDir, cwd)),
    ),
    private: [
      join(agentDir, "sessions"),
      ...(sharedSessions && sharedSessions !== ownSessions ? [sharedSessions] : []),
    ],
    hide: paths("hide"),
    protect: paths("protect"),
    onlyWrite: exceptions && [...exceptions],
  };
}
