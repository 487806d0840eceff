// What `rein serve`, `rein worker` and `rein jobs` share.
import { dirname } from "node:path";
import { resolvePath } from "../../disk/paths.ts";
import { systemSandbox } from "../../env/sandbox/backend.ts";
import { parsePlace } from "../../env/sandbox/elsewhere.ts";
import { report } from "../../frontends/output.ts";
import { checkFields } from "../../hosted/jobs/request.ts";
import { type HostOptions, type Profile, Refusal, type StorageOptions } from "../../hosted/types.ts";
import { readJsonFlag } from "../json-flag.ts";
import { HELP_FLAG, readNames, TEXT } from "../subcommand-flags.ts";

export const HOST_FLAGS = {
  ...HELP_FLAG,
  model: TEXT,
  tools: { ...TEXT, short: "t" },
  skill: { ...TEXT, multiple: true },
  extension: { ...TEXT, short: "e", multiple: true },
  "system-prompt": TEXT,
  profiles: TEXT,
  env: TEXT,
  "data-dir": TEXT,
  "drain-time": TEXT,
} as const;

export const HOST_HELP = `What sessions get (give a server and its workers the same):
  --model PATTERN            The model that they start with
  -t, --tools NAMES          Only these tools; or +name and -name
  --skill PATH               A skill, or a folder of them
  -e, --extension PATH       An extension, a package or builtin:NAME
  --system-prompt TEXT|FILE  Replace the system prompt
  --profiles FILE            Named sets of the five above, for tokens and jobs
  --env PLACE                Run tools in each user's container, such as docker:rein-{user}
  --data-dir FOLDER          Holds the users' workspaces
  --drain-time TIME          How long runs may go on after SIGTERM (25s)`;

type HostValues = Partial<Record<"model" | "tools" | "system-prompt" | "profiles" | "env" | "data-dir", string>> & {
  skill?: string[];
  extension?: string[];
};

export function requireDatabase(command: string): string {
  const url = process.env.REIN_DATABASE_URL?.trim();
  if (url) return url;
  throw new Error(`"rein ${command}" needs Postgres. Set REIN_DATABASE_URL=postgres://USER:PASSWORD@HOST/DATABASE.`);
}

export function storageOptions(values: HostValues): StorageOptions {
  const { REIN_DATABASE_URL: databaseUrl, REIN_SECRET: secret } = process.env;
  return {
    databaseUrl: databaseUrl?.trim() || undefined,
    secret: secret?.trim() || undefined,
    dataDir: values["data-dir"],
  };
}

/** Loads each profile once, so that a mistake stops the start and not each user's first prompt. */
export async function hostOptions(values: HostValues, runsTools = true): Promise<HostOptions> {
  const { model, skill: skills, extension: extensions, "system-prompt": systemPrompt } = values;
  const base: Profile = { model, tools: readNames("tools", values.tools), skills, extensions, systemPrompt };
  if (values.env) parsePlace(values.env.replaceAll("{user}", "user"));
  const named = values.profiles ? readProfiles(values.profiles) : new Map<string, Profile>();
  const { checkProfile } = await import("../../hosted/sessions/profile.ts");
  const problems = new Set<string>();
  for (const profile of [{}, ...named.values()])
    for (const problem of await checkProfile({ ...base, ...profile })) problems.add(problem);
  const problem = runsTools && !values.env && isolationProblem();
  if (problem) problems.add(`${problem} Until then, no tool is run.`);
  for (const problem of problems) report(problem);
  return {
    ...storageOptions(values),
    env: values.env,
    log: report,
    profile({ profile: name }) {
      if (name === undefined || named.has(name)) return { ...base, ...named.get(name ?? "") };
      throw new Refusal(403, `There is no profile "${name}" here. The operator defines it with --profiles.`);
    },
  };
}

function isolationProblem(): string | undefined {
  const { backend, problem } = systemSandbox(process.cwd());
  return backend === "seatbelt" ? "Keeping users apart needs bubblewrap, on Linux, or --env." : problem;
}

/** Paths in the file are relative to it. */
function readProfiles(path: string): Map<string, Profile> {
  const list = { type: "array", items: TEXT };
  const fields = { model: TEXT, tools: list, skills: list, extensions: list, systemPrompt: TEXT, readable: list };
  const beside = (entry: string): string =>
    /^[a-z]{2,}[:@]/.test(entry) ? entry : resolvePath(entry, dirname(resolvePath(path)));
  return new Map(
    Object.entries(readJsonFlag("profiles", path)).map(([name, given]) => {
      const profile = checkFields<Profile & { extensions?: string[] }>(given, fields, `${path}: the profile "${name}"`);
      for (const key of ["skills", "extensions", "readable"] as const)
        if (profile[key]) profile[key] = profile[key].map(beside);
      return [name, profile];
    }),
  );
}

/** Resolves once SIGTERM or SIGINT has come and `stop` is done. A second signal ends the process at once. */
export async function untilStopped(stop: () => Promise<void>): Promise<number> {
  await new Promise<void>((resolve) => {
    function first(): void {
      process.off("SIGTERM", first).off("SIGINT", first);
      resolve();
    }
    process.on("SIGTERM", first).on("SIGINT", first);
  });
  report("Stopping. Runs in progress have until the end of --drain-time.");
  await stop();
  return 0;
}
