import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import type { Variables } from "./types.ts";

const TIMEOUT_MS = 60_000;
/** Set for the child, so that a `pi` which turns out to be Rein does not ask again, without end. */
const ASKING = "REIN_ASKING_PI";

/** A token issued to pi is pi's to renew. This has an installed pi do so, and returns the fresh token. */
export async function askPi(
  provider: string,
  authPath: string | undefined,
  env: Variables,
  minValidityMs: number,
): Promise<string> {
  const pi = authPath && basename(authPath) === "auth.json" && !env[ASKING] ? findPi(env) : undefined;
  if (!pi || !authPath) throw new Error("it was issued to pi, which alone may renew it, and no `pi` is on the PATH.");
  const args = ["auth", "print-bearer-token", "--provider", provider, "--min-expiry", `${Math.ceil(minValidityMs)}ms`];
  const [program = pi, ...rest] = pi.endsWith(".cmd") ? ["cmd.exe", "/c", pi, ...args] : [pi, ...args];
  // Away from the project, whose configuration has no say in this.
  const cwd = dirname(authPath);
  const options = { cwd, env: { ...env, PI_CODING_AGENT_DIR: cwd, [ASKING]: "1" }, timeout: TIMEOUT_MS };
  return new Promise((resolve, reject) => {
    const child = process.getBuiltinModule("node:child_process").execFile(program, rest, options, (error, out, err) => {
      const token = out.trim().split("\n").at(-1);
      if (!error && token) resolve(token);
      else reject(new Error(`\`pi auth print-bearer-token\` failed (${err.trim().slice(0, 300) || "no token"}).`));
    });
    child.stdin?.end();
  });
}

function findPi(env: Variables): string | undefined {
  return (env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => /^([a-z]:)?[\\/]/i.test(folder))
    .map((folder) => join(folder, process.platform === "win32" ? "pi.cmd" : "pi"))
    .find((path) => existsSync(path) && !runsRein(path));
}

/** Rein puts a `pi` that runs Rein on the PATH of its children. */
function runsRein(path: string): boolean {
  const isScript = statSync(path).size < 4096;
  return `${realpathSync(path)}\n${isScript ? readFileSync(path, "utf8") : ""}`.includes("rein.cjs");
}
