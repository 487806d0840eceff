// Git runs filters and merge drivers that a model may have written, so Rein runs it in a sandbox, and without hooks.
import { getAgentDir } from "../disk/paths.ts";
import type { Environment, Variables } from "../env/environment.ts";
import { SessionJobs } from "../env/jobs/session-jobs.ts";
import { confine } from "../env/sandbox/confined.ts";
import type { Rules } from "../env/sandbox/policy/policy.ts";
import { systemSandbox } from "../env/sandbox/system/backend.ts";
import { quote } from "../env/shell/words.ts";

export interface GitOptions {
  /** Paths for standard input, each ended by a NUL. */
  paths?: string[];
  /** Or lines for it. They pass through a variable, since any user of the machine can read a command's arguments. */
  lines?: string[];
  env?: Variables;
}

export interface GitResult {
  code: number;
  /** Without its last line break. */
  output: string;
  error: string;
}

export interface Git {
  /** Rejects with git's own words where it fails. */
  (args: string[], options?: GitOptions): Promise<string>;
  attempt(args: string[], options?: GitOptions): Promise<GitResult>;
  succeeds(args: string[]): Promise<boolean>;
  /** For a command with `-z`. */
  list(args: string[], options?: GitOptions): Promise<string[]>;
  /** The commit that a name stands for, if any. */
  commitOf(name: string): Promise<string | undefined>;
  /** Gives `work` the variables that point git at a copy of the index, and the temporary folder that holds it. */
  withIndexCopy<Result>(work: (options: GitOptions, folder: string) => Promise<Result>): Promise<Result>;
}

export const WITHOUT_HOOKS = ["core.hooksPath=/dev/null", "core.fsmonitor=false"].flatMap((one) => ["-c", one]);
const GIT = ["git", "--no-optional-locks", ...WITHOUT_HOOKS, "-c", "maintenance.auto=false", "-c", "gc.auto=0"];
/** A fetch that changes nothing but the branches that it is given. */
export const FETCH_ONLY = ["fetch", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
const PASSED_ON =
  /^(PATH|PATHEXT|HOME|USER|USERPROFILE|SYSTEMROOT|TMPDIR|TZ|EMAIL|LANG|LC_.*|XDG_CONFIG_HOME|GIT_(AUTHOR|COMMITTER|CONFIG)_.*)$/i;
const MAX_OUTPUT_BYTES = 256 << 20;

/** No key, and nothing that would point git at another repository. */
export const gitVariables = (): Variables =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name)));

export function gitIn(environment: Environment, cwd: string, signal?: AbortSignal): Git {
  async function shell(command: string, env?: Variables): Promise<GitResult> {
    // An environment has one stream, so standard error follows the output, after a NUL.
    const script = `{ error=$({ ${command}; } 2>&1 >&3); code=$?; } 3>&1; printf '\\0%s' "$error"; (exit $code)`;
    const chunks: Buffer[] = [];
    let size = 0;
    function onData(chunk: Buffer): void {
      size += chunk.length;
      if (size <= MAX_OUTPUT_BYTES) chunks.push(chunk);
    }
    const code = await environment.exec(script, { cwd, env, signal, quiet: true, onData });
    signal?.throwIfAborted();
    if (size > MAX_OUTPUT_BYTES) throw new Error(`Git printed more than ${MAX_OUTPUT_BYTES >> 20} MB.`);
    const text = Buffer.concat(chunks).toString();
    const end = text.lastIndexOf("\0");
    return { code, output: text.slice(0, Math.max(0, end)).replace(/\n$/, ""), error: text.slice(end + 1).trim() };
  }

  function outputOf({ code, output, error }: GitResult): string {
    if (code)
      throw new Error(code === 127 ? "Git is not installed." : `Git says: ${error || output || `code ${code}`}`);
    return output;
  }

  const attempt: Git["attempt"] = (args, { paths, lines, env } = {}) => {
    const command = [...GIT, ...args].map(quote).join(" ");
    if (lines) return shell(`printf '%s\\n' "$REIN_LINES" | ${command}`, { ...env, REIN_LINES: lines.join("\n") });
    const input = paths?.length ? `printf '%s\\0' ${paths.map(quote).join(" ")} | ` : "";
    return shell(input + command, env);
  };
  const git = async (args: string[], options?: GitOptions): Promise<string> => outputOf(await attempt(args, options));

  return Object.assign(git, {
    attempt,
    succeeds: async (args: string[]) => (await attempt(args)).code === 0,
    list: async (args: string[], options?: GitOptions) => (await git(args, options)).split("\0").filter(Boolean),
    async commitOf(name: string) {
      const found = await attempt(["rev-parse", "-q", "--verify", "--end-of-options", `${name}^{commit}`]);
      return found.code === 1 ? undefined : outputOf(found);
    },
    async withIndexCopy<Result>(work: (options: GitOptions, folder: string) => Promise<Result>) {
      const index = quote(await git(["rev-parse", "--git-path", "index"]));
      const copy = `folder=$(mktemp -d) && { [ ! -e ${index} ] || cp -p ${index} "$folder/index"; } && echo "$folder"`;
      const folder = outputOf(await shell(copy));
      return work({ env: { GIT_INDEX_FILE: `${folder}/index` } }, folder).finally(() =>
        shell(`rm -rf ${quote(folder)}`),
      );
    },
  });
}

let sandboxes = 0;

/** Runs git in a sandbox of its own, where only this checkout and its git folder are writable, without a network. */
export async function withGit<Result>(cwd: string, work: (git: Git) => Promise<Result>): Promise<Result> {
  const nothing = { paths: [], groups: [] };
  const none = { allow: [], allowRead: [], attached: [], readable: [], private: [], linked: [] };
  const rules: Rules = { cwd, ...none, hide: nothing, protect: nothing };
  const environment = confine({
    agentDir: getAgentDir(),
    name: `git ${process.pid} ${sandboxes++}`,
    reach: "none",
    jobs: new SessionJobs({ cwd, isLocal: true, mask: String }),
    rules: () => rules,
    system: () => systemSandbox(cwd),
    decide: async () => "unanswered",
    variables: gitVariables,
    canAsk: () => false,
    missingVariable: () => undefined,
    notice() {},
  });
  return work(gitIn(environment, cwd)).finally(environment.dispose);
}
